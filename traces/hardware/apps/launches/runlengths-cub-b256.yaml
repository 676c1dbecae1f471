code: ../sm_90/runlengths.sass
kernel: number_runs
grid: [3000, 1, 1]
block: [256, 1, 1]
args:
  - {type: i32, count: 5376000, fill: random, max: 3}
  - {type: i32, count: 5376000}
  - {type: i32, count: 3000}
