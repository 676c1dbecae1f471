code: ../sm_90/sddmm.sass
kernel: score_edges
grid: [3000, 1, 1]
block: [16, 8, 1]
args:
  - {type: i32, count: 384000, fill: random, max: 24000}
  - {type: f16, count: 3072000, fill: random}
  - {type: f16, count: 3072000, fill: random}
  - {type: f32, count: 384000}
  - {type: i32, value: 16}
