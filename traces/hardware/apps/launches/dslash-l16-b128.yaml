code: ../sm_90/dslash.sass
kernel: dslash
grid: [1024, 1, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 9437184, fill: random}
  - {type: f32, count: 786432, fill: random}
  - {type: f32, count: 786432}
  - {type: i32, value: 4}
  - {type: i32, value: 131072}
