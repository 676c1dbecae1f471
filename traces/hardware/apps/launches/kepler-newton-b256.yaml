code: ../sm_90/kepler.sass
kernel: kepler
grid: [1172, 1, 1]
block: [256, 1, 1]
args:
  - {type: f64, count: 300000, fill: random}
  - {type: f64, count: 300000, fill: random}
  - {type: f64, count: 600000}
  - {type: i32, value: 300000}
