code: ../sm_90/forest.sass
kernel: score_rows
grid: [256, 1, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 917504, fill: random}
  - {type: i32, count: 6144, fill: random, max: 28}
  - {type: f32, count: 6144, fill: random}
  - {type: f32, count: 6144, fill: random}
  - {type: f32, count: 32768}
  - {type: i32, value: 28}
  - {type: i32, value: 24}
  - {type: i32, value: 8}
