code: ../sm_90/skinning.sass
kernel: skin_vertices
grid: [1875, 1, 1]
block: [320, 1, 1]
args:
  - {type: f32, count: 3600000, fill: random}
  - {type: u8, count: 2400000, fill: random, max: 96}
  - {type: f32, count: 2400000, fill: random}
  - {type: f32, count: 1152, fill: random}
  - {type: f32, count: 3600000}
  - {type: i32, value: 600000}
