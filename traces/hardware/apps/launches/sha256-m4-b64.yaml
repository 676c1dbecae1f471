code: ../sm_90/sha256.sass
kernel: sha256
grid: [512, 1, 1]
block: [64, 1, 1]
args:
  - {type: u32, count: 2097152, fill: random}
  - {type: u32, count: 72, fill: random}
  - {type: u32, count: 262144}
  - {type: i32, value: 4}
