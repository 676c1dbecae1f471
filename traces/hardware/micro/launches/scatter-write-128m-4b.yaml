code: ../sm_90/scatter.sass
kernel: scatter_write
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 33554432}
  - {type: i32, value: 4}
  - {type: u32, value: 1}
  - {type: u32, value: 4194304}
  - {type: u32, value: 8}
