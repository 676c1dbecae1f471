code: ../sm_90/alignment.sass
kernel: smith_waterman
grid: [400, 1, 1]
block: [96, 1, 1]
args:
  - {type: u8, count: 38400, fill: random, max: 4}
  - {type: u8, count: 38400, fill: random, max: 4}
  - {type: i32, count: 400}
