code: ../sm_90/units.sass
kernel: global_quads
grid: [1, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 1025, fill: ramp, step: 2}
  - {type: u32, count: 8192}
  - {type: i32, value: 100}
