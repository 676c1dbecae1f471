code: ../sm_90/batchnorm.sass
kernel: column_statistics
grid: [64, 1, 1]
block: [32, 16, 1]
args:
  - {type: f32, count: 6291456, fill: random}
  - {type: f32, count: 2048}
  - {type: f32, count: 2048}
  - {type: i32, value: 3072}
  - {type: i32, value: 2048}
