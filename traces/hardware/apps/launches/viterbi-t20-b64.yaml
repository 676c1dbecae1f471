code: ../sm_90/viterbi.sass
kernel: viterbi
grid: [396, 1, 1]
block: [64, 1, 1]
args:
  - {type: f32, count: 4096, fill: random}
  - {type: f32, count: 2048, fill: random}
  - {type: u8, count: 7920, fill: random, max: 32}
  - {type: u8, count: 506880}
  - {type: f32, count: 25344}
  - {type: i32, value: 20}
