code: ../sm_90/dictionary.sass
kernel: decode_column
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 1750001, fill: random}
  - {type: u32, count: 125000, fill: random}
  - {type: u64, count: 16384, fill: random}
  - {type: u64, count: 4000000}
  - {type: i32, value: 4000000}
  - {type: i32, value: 14}
