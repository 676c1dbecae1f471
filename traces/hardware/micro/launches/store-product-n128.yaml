code: ../sm_90/stores.sass
kernel: product_in_place
grid: [4, 16, 1]
block: [32, 8, 1]
args:
  - {type: f32, count: 16384, fill: random}
  - {type: f32, count: 16384, fill: random}
  - {type: f32, count: 16384}
  - {type: i32, value: 128}
