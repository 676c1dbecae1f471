code: ../sm_90/like.sass
kernel: contains
grid: [400, 1, 1]
block: [256, 1, 1]
args:
  - {type: u8, count: 6553600, fill: random, max: 16}
  - {type: i32, count: 102400, fill: random, max: 65}
  - {type: u8, count: 4, fill: random, max: 16}
  - {type: u32, count: 3200}
  - {type: i32, value: 64}
  - {type: i32, value: 4}
