code: ../sm_90/gemv.sass
kernel: gemv
grid: [1024, 1, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 12582912, fill: random}
  - {type: f32, count: 3072, fill: random}
  - {type: f32, count: 4096}
  - {type: i32, value: 4096}
  - {type: i32, value: 3072}
