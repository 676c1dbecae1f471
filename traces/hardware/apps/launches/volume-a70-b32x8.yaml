code: ../sm_90/volume.sass
kernel: render_volume
grid: [8, 32, 1]
block: [32, 8, 1]
args:
  - {type: u8, count: 16777216, fill: random}
  - {type: f32, count: 1024, fill: random}
  - {type: u8, count: 262144}
  - {type: i32, value: 256}
  - {type: f32, value: 0.9397}
  - {type: f32, value: 0.342}
  - {type: i32, value: 96}
