code: ../sm_90/wave3d.sass
kernel: wave3d
grid: [5, 32, 48]
block: [32, 4, 2]
args:
  - {type: f32, count: 1966080, fill: random}
  - {type: f32, count: 1966080, fill: random}
  - {type: f32, count: 1966080, fill: random}
  - {type: i32, value: 160}
  - {type: i32, value: 128}
  - {type: i32, value: 96}
