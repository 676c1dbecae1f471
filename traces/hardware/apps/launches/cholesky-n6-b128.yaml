code: ../sm_90/cholesky.sass
kernel: cholesky6
grid: [782, 1, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 3600000, fill: random}
  - {type: f32, count: 3600000}
  - {type: i32, value: 100000}
