code: ../sm_90/units.sass
kernel: reduce_add
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: u32, count: 1025, fill: ramp}
  - {type: u32, count: 1024}
  - {type: i32, value: 100}
