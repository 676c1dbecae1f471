code: ../sm_90/median.sass
kernel: median5
grid: [40, 30, 1]
block: [16, 16, 1]
args:
  - {type: f32, count: 307200, fill: random}
  - {type: f32, count: 307200}
  - {type: i32, value: 640}
  - {type: i32, value: 480}
