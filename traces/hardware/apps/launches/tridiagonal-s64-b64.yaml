code: ../sm_90/tridiagonal.sass
kernel: thomas
grid: [256, 1, 1]
block: [64, 1, 1]
args:
  - {type: f64, count: 1048576, fill: random}
  - {type: f64, count: 1048576, fill: random}
  - {type: f64, count: 1048576, fill: random}
  - {type: f64, count: 1048576, fill: random}
  - {type: i32, value: 16384}
  - {type: i32, value: 64}
