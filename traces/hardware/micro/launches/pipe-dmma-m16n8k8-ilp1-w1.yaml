code: ../sm_90/doubles.sass
kernel: m16n8k8_ilp1
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: f64, count: 33}
  - {type: i32, value: 512}
