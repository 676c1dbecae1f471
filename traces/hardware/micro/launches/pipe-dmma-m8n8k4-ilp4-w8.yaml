code: ../sm_90/doubles.sass
kernel: m8n8k4_ilp4
grid: [1, 1, 1]
block: [256, 1, 1]
args:
  - {type: f64, count: 257}
  - {type: i32, value: 128}
