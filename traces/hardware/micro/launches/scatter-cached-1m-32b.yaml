code: ../sm_90/scatter.sass
kernel: scatter_cached
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 262144}
  - {type: i32, value: 48}
  - {type: u32, value: 8}
  - {type: u32, value: 32768}
  - {type: u32, value: 8}
