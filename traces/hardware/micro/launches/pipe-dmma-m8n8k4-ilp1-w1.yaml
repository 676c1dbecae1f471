code: ../sm_90/doubles.sass
kernel: m8n8k4_ilp1
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: f64, count: 33}
  - {type: i32, value: 512}
