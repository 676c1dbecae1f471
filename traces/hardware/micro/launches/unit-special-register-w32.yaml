code: ../sm_90/units.sass
kernel: special_register
grid: [1, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 1025, fill: ramp}
  - {type: u32, count: 1024}
  - {type: i32, value: 100}
