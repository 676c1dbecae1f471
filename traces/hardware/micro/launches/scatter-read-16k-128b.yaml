code: ../sm_90/scatter.sass
kernel: scatter_read
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 4096}
  - {type: i32, value: 32}
  - {type: u32, value: 32}
  - {type: u32, value: 128}
  - {type: u32, value: 32}
