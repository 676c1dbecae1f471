code: ../sm_90/fetch.sass
kernel: long_code
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: u32, count: 32}
  - {type: u32, value: 0}
