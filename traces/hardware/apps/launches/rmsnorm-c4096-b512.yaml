code: ../sm_90/rmsnorm.sass
kernel: add_rmsnorm
grid: [2048, 1, 1]
block: [512, 1, 1]
args:
  - {type: f16, count: 8388608, fill: random}
  - {type: f16, count: 8388608, fill: random}
  - {type: f16, count: 4096, fill: random}
  - {type: f16, count: 8388608}
