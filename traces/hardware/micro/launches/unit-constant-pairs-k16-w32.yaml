code: ../sm_90/units.sass
kernel: constant_pairs
grid: [1, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 1025, fill: ramp, modulo: 16}
  - {type: u32, count: 1024}
  - {type: i32, value: 20}
