code: ../sm_90/routing.sass
kernel: route_tokens
grid: [1536, 1, 1]
block: [32, 8, 1]
args:
  - {type: f32, count: 1572864, fill: random}
  - {type: i32, count: 73728}
  - {type: f32, count: 73728}
  - {type: i32, count: 128}
  - {type: i32, value: 6}
