code: ../sm_90/bilateral.sass
kernel: bilateral
grid: [30, 17, 1]
block: [16, 16, 1]
args:
  - {type: f32, count: 518400, fill: random}
  - {type: f32, count: 518400}
  - {type: i32, value: 480}
  - {type: i32, value: 270}
  - {type: i32, value: 3}
  - {type: f32, value: 0.125}
  - {type: f32, value: 4.0}
