code: ../sm_90/im2col.sass
kernel: im2col
grid: [784, 1, 1]
block: [1024, 1, 1]
args:
  - {type: f32, count: 802816, fill: random}
  - {type: f32, count: 7225344}
  - {type: i32, value: 256}
  - {type: i32, value: 56}
  - {type: i32, value: 3}
