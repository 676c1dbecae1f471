code: ../sm_90/knn.sass
kernel: nearest
grid: [192, 1, 1]
block: [64, 1, 1]
args:
  - {type: f32, count: 768, fill: random}
  - {type: f32, count: 36864, fill: random}
  - {type: i32, count: 98304}
  - {type: i32, value: 256}
