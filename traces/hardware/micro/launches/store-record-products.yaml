code: ../sm_90/stores.sass
kernel: record_products
grid: [4096, 1, 1]
block: [256, 1, 1]
args:
  - {type: f32, count: 3145728, fill: random}
  - {type: f32, count: 3145728, fill: random}
  - {type: f32, count: 3145728}
