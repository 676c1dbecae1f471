code: ../sm_90/scatter.sass
kernel: scatter_cached
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 65536}
  - {type: i32, value: 16}
  - {type: u32, value: 1}
  - {type: u32, value: 8192}
  - {type: u32, value: 8}
