code: ../sm_90/mixes.sass
kernel: load_barrier
grid: [2112, 1, 1]
block: [64, 1, 1]
args:
  - {type: u32, count: 3072}
  - {type: i32, value: 25}
  - {type: u32, value: 2}
