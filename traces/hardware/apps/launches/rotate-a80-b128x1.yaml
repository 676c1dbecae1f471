code: ../sm_90/rotate.sass
kernel: rotate_image
grid: [15, 1080, 1]
block: [128, 1, 1]
args:
  - {type: u8, count: 8294400, fill: random}
  - {type: u8, count: 8294400}
  - {type: i32, value: 1920}
  - {type: i32, value: 1080}
  - {type: f32, value: 0.1736482}
  - {type: f32, value: 0.9848078}
