code: ../sm_90/stores.sass
kernel: diagonals
grid: [64, 1, 1]
block: [32, 1, 1]
args:
  - {type: i32, count: 65536, fill: random, max: 9}
