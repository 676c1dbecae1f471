code: ../sm_90/scatter.sass
kernel: scatter_cached
grid: [1, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 1048576}
  - {type: i32, value: 32}
  - {type: u32, value: 1}
  - {type: u32, value: 131072}
  - {type: u32, value: 8}
