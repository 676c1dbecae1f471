code: ../sm_90/lbm.sass
kernel: lbm_step
grid: [8, 640, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 5898240, fill: random}
  - {type: f32, count: 5898240}
  - {type: u8, count: 655360, fill: random, max: 50}
  - {type: i32, value: 1024}
  - {type: i32, value: 640}
  - {type: f32, value: 1.7}
