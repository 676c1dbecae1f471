code: ../sm_90/mixes.sass
kernel: load_fmul
grid: [1, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 3072}
  - {type: i32, value: 100}
  - {type: u32, value: 1}
