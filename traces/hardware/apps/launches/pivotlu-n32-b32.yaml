code: ../sm_90/pivotlu.sass
kernel: factor_matrices
grid: [1000, 1, 1]
block: [32, 1, 1]
args:
  - {type: f32, count: 1024000, fill: random}
  - {type: i32, count: 32000}
