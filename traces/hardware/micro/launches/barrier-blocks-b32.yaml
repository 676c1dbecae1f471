code: ../sm_90/control.sass
kernel: barriers
grid: [4224, 1, 1]
block: [32, 1, 1]
args:
  - {type: f32, count: 1024}
  - {type: i32, value: 25}
  - {type: f32, value: 0.5}
