code: ../sm_90/bfs.sass
kernel: bfs_step
grid: [1954, 1, 1]
block: [512, 1, 1]
args:
  - {type: i32, count: 1000000, fill: ramp, step: 12}
  - {type: i32, count: 1000000, fill: random, max: 13}
  - {type: i32, count: 12000000, fill: random, max: 1000000}
  - {type: u8, count: 1000000, fill: random, max: 8}
  - {type: u8, count: 1000000}
  - {type: i32, count: 1}
  - {type: i32, value: 1000000}
  - {type: i32, value: 3}
