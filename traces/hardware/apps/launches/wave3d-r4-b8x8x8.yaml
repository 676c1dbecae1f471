code: ../sm_90/wave3d.sass
kernel: wave3d
grid: [20, 16, 12]
block: [8, 8, 8]
args:
  - {type: f32, count: 1966080, fill: random}
  - {type: f32, count: 1966080, fill: random}
  - {type: f32, count: 1966080, fill: random}
  - {type: i32, value: 160}
  - {type: i32, value: 128}
  - {type: i32, value: 96}
