code: ../sm_90/stores.sass
kernel: product_in_place
grid: [8, 32, 1]
block: [32, 8, 1]
args:
  - {type: f32, count: 65536, fill: random}
  - {type: f32, count: 65536, fill: random}
  - {type: f32, count: 65536}
  - {type: i32, value: 256}
