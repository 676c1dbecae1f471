code: ../sm_90/layernorm.sass
kernel: layernorm
grid: [2048, 1, 1]
block: [256, 1, 1]
args:
  - {type: f32, count: 3145728, fill: random}
  - {type: f32, count: 1536, fill: random}
  - {type: f32, count: 1536, fill: random}
  - {type: f32, count: 3145728}
  - {type: i32, value: 1536}
