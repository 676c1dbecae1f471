code: ../sm_90/merge.sass
kernel: merge_path
grid: [1954, 1, 1]
block: [128, 1, 1]
args:
  - {type: i32, count: 1200000, fill: ramp, step: 2}
  - {type: i32, count: 800000, fill: ramp, start: 1, step: 3}
  - {type: i32, count: 2000000}
  - {type: i32, value: 1200000}
  - {type: i32, value: 800000}
  - {type: i32, value: 8}
