code: ../sm_90/adam.sass
kernel: adam
grid: [2930, 1, 1]
block: [1024, 1, 1]
args:
  - {type: f32, count: 3000000, fill: random}
  - {type: f32, count: 3000000, fill: random}
  - {type: f32, count: 3000000, fill: random}
  - {type: f32, count: 3000000, fill: random}
  - {type: i32, value: 3000000}
  - {type: f32, value: 0.001}
  - {type: f32, value: 0.9}
  - {type: f32, value: 0.999}
  - {type: f32, value: 0.01}
