code: ../sm_90/lennardjones.sass
kernel: lj_forces
grid: [384, 1, 1]
block: [192, 1, 1]
args:
  - {type: f64, count: 294912, fill: random}
  - {type: i32, count: 3538944, fill: random, max: 512}
  - {type: f64, count: 221184}
  - {type: i32, value: 73728}
  - {type: i32, value: 48}
  - {type: f64, value: 0.5}
