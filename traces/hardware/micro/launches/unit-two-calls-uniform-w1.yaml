code: ../sm_90/units.sass
kernel: two_calls
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: u32, count: 1025, fill: ramp, start: 1, step: 2}
  - {type: u32, count: 1024}
  - {type: i32, value: 100}
