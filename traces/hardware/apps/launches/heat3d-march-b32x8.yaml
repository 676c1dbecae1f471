code: ../sm_90/heat3d.sass
kernel: heat3d
grid: [8, 32, 4]
block: [32, 8, 1]
args:
  - {type: f32, count: 6291456, fill: random}
  - {type: f32, count: 6291456}
  - {type: i32, value: 256}
  - {type: i32, value: 256}
  - {type: i32, value: 96}
  - {type: i32, value: 24}
  - {type: f32, value: 0.1}
