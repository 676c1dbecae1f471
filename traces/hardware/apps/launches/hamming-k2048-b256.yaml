code: ../sm_90/hamming.sass
kernel: match_descriptors
grid: [256, 1, 1]
block: [256, 1, 1]
args:
  - {type: u32, count: 16384, fill: random}
  - {type: u32, count: 16384, fill: random}
  - {type: u32, count: 2048}
  - {type: i32, value: 2048}
