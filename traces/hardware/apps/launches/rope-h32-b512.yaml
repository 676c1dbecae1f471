code: ../sm_90/rope.sass
kernel: rope
grid: [1536, 1, 1]
block: [512, 1, 1]
args:
  - {type: f32, count: 6291456, fill: random}
  - {type: i32, count: 1536, fill: random, max: 4096}
  - {type: f32, count: 524288, fill: random}
  - {type: i32, value: 32}
  - {type: i32, value: 64}
