code: ../sm_90/raytrace.sass
kernel: raytrace
grid: [56, 56, 1]
block: [8, 8, 1]
args:
  - {type: f32, count: 96, fill: random}
  - {type: f32, count: 200704}
  - {type: i32, value: 24}
  - {type: i32, value: 448}
