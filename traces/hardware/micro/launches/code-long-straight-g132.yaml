code: ../sm_90/fetch.sass
kernel: long_code
grid: [132, 1, 1]
block: [128, 1, 1]
args:
  - {type: u32, count: 16896}
  - {type: u32, value: 0}
