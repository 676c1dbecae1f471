code: ../sm_90/scatter.sass
kernel: scatter_add
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 16384}
  - {type: i32, value: 16}
  - {type: u32, value: 8}
  - {type: u32, value: 2048}
  - {type: u32, value: 8}
