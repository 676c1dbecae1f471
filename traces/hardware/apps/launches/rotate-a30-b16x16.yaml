code: ../sm_90/rotate.sass
kernel: rotate_image
grid: [120, 68, 1]
block: [16, 16, 1]
args:
  - {type: u8, count: 8294400, fill: random}
  - {type: u8, count: 8294400}
  - {type: i32, value: 1920}
  - {type: i32, value: 1080}
  - {type: f32, value: 0.8660254}
  - {type: f32, value: 0.5}
