code: ../sm_90/scatter.sass
kernel: scatter_read
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 33554432}
  - {type: i32, value: 48}
  - {type: u32, value: 32}
  - {type: u32, value: 1048576}
  - {type: u32, value: 32}
