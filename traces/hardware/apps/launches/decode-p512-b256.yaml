code: ../sm_90/decode.sass
kernel: decode_attention
grid: [256, 1, 1]
block: [256, 1, 1]
args:
  - {type: f16, count: 16384, fill: random}
  - {type: f16, count: 8388608, fill: random}
  - {type: f16, count: 8388608, fill: random}
  - {type: f32, count: 16384}
  - {type: i32, value: 512}
