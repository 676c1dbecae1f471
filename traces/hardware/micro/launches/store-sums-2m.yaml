code: ../sm_90/stores.sass
kernel: add_vectors
grid: [1024, 1, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 524288, fill: random}
  - {type: f32, count: 524288, fill: random}
  - {type: f32, count: 524288}
