code: ../sm_90/csrvector.sass
kernel: csr_vector
grid: [3125, 1, 1]
block: [256, 1, 1]
args:
  - {type: i32, count: 100000, fill: ramp, step: 48}
  - {type: i32, count: 100000, fill: random, max: 49}
  - {type: i32, count: 4800000, fill: random, max: 100000}
  - {type: f32, count: 4800000, fill: random}
  - {type: f32, count: 100000, fill: random}
  - {type: f32, count: 100000}
  - {type: i32, value: 100000}
