code: ../sm_90/units.sass
kernel: constant_words
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: u32, count: 1025, fill: ramp, modulo: 4}
  - {type: u32, count: 1024}
  - {type: i32, value: 40}
