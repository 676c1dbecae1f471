code: ../sm_90/bloom.sass
kernel: bloom_query
grid: [2605, 1, 1]
block: [384, 1, 1]
args:
  - {type: u64, count: 1000000, fill: random}
  - {type: u32, count: 2097152, fill: random}
  - {type: u8, count: 1000000}
  - {type: i32, count: 1}
  - {type: i32, value: 1000000}
  - {type: u32, value: 67108859}
  - {type: i32, value: 6}
