code: ../sm_90/euler.sass
kernel: euler_fluxes
grid: [1500, 1, 1]
block: [192, 1, 1]
args:
  - {type: f32, count: 1440000, fill: random}
  - {type: i32, count: 1152000, fill: random, max: 1024}
  - {type: f32, count: 3456000, fill: random}
  - {type: f32, count: 1440000}
  - {type: i32, value: 288000}
  - {type: i32, value: 512}
