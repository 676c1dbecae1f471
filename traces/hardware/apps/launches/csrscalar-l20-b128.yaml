code: ../sm_90/csrscalar.sass
kernel: csr_scalar
grid: [1563, 1, 1]
block: [128, 1, 1]
args:
  - {type: i32, count: 200000, fill: ramp, step: 20}
  - {type: i32, count: 200000, fill: random, max: 21}
  - {type: i32, count: 4000000, fill: random, max: 2000}
  - {type: f64, count: 4000000, fill: random}
  - {type: f64, count: 200000, fill: random}
  - {type: f64, count: 200000}
  - {type: i32, value: 200000}
