code: ../sm_90/hashinsert.sass
kernel: hash_insert
grid: [2344, 1, 1]
block: [256, 1, 1]
args:
  - {type: u32, count: 600000, fill: random, max: 1000000}
  - {type: u32, count: 1048576}
  - {type: u32, count: 1048576}
  - {type: i32, value: 600000}
  - {type: u32, value: 1048575}
