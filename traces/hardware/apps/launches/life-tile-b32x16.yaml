code: ../sm_90/life.sass
kernel: life
grid: [32, 64, 1]
block: [32, 16, 1]
dynamic_shared_bytes: 612
args:
  - {type: u8, count: 1048576, fill: random, max: 2}
  - {type: u8, count: 1048576}
  - {type: i32, value: 1024}
