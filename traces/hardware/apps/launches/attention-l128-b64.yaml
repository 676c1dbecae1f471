code: ../sm_90/attention.sass
kernel: tiled_attention
grid: [2, 96, 1]
block: [64, 1, 1]
args:
  - {type: f32, count: 393216, fill: random}
  - {type: f32, count: 393216, fill: random}
  - {type: f32, count: 393216, fill: random}
  - {type: f32, count: 393216}
  - {type: i32, value: 128}
