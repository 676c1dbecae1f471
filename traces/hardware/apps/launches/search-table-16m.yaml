code: ../sm_90/search.sass
kernel: lower_bound
grid: [2048, 1, 1]
block: [128, 1, 1]
args:
  - {type: i32, count: 4194304, fill: ramp, step: 3}
  - {type: i32, count: 262144, fill: random, max: 12582912}
  - {type: i32, count: 262144}
  - {type: i32, value: 4194304}
  - {type: i32, value: 262144}
