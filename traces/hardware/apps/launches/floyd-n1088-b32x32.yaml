code: ../sm_90/floyd.sass
kernel: relax_tiles
grid: [34, 34, 1]
block: [32, 32, 1]
args:
  - {type: i32, count: 1183744, fill: random, max: 1000}
  - {type: i32, count: 1183744}
  - {type: i32, value: 1088}
  - {type: i32, value: 5}
