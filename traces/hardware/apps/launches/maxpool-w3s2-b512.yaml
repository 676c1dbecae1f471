code: ../sm_90/maxpool.sass
kernel: max_pool
grid: [1176, 1, 1]
block: [512, 1, 1]
args:
  - {type: f32, count: 2408448, fill: random}
  - {type: f32, count: 602112}
  - {type: i32, count: 602112}
  - {type: i32, value: 602112}
  - {type: i32, value: 112}
  - {type: i32, value: 56}
  - {type: i32, value: 3}
  - {type: i32, value: 2}
