code: ../sm_90/embedding.sass
kernel: embedding_bag
grid: [1024, 1, 1]
block: [16, 8, 1]
args:
  - {type: f32, count: 25600000, fill: random}
  - {type: i32, count: 196608, fill: random, max: 400000}
  - {type: f32, count: 524288}
  - {type: i32, value: 8192}
  - {type: i32, value: 24}
