code: ../sm_90/int8gemm.sass
kernel: int8_gemm
grid: [16, 16, 1]
block: [16, 16, 1]
args:
  - {type: i32, count: 114688, fill: random}
  - {type: i32, count: 114688, fill: random}
  - {type: i32, count: 1048576}
  - {type: i32, value: 1024}
  - {type: i32, value: 112}
