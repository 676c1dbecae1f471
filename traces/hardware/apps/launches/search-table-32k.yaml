code: ../sm_90/search.sass
kernel: lower_bound
grid: [768, 1, 1]
block: [1024, 1, 1]
args:
  - {type: i32, count: 8192, fill: ramp, step: 3}
  - {type: i32, count: 786432, fill: random, max: 24576}
  - {type: i32, count: 786432}
  - {type: i32, value: 8192}
  - {type: i32, value: 786432}
