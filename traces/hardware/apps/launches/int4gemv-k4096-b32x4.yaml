code: ../sm_90/int4gemv.sass
kernel: int4_gemv
grid: [2048, 1, 1]
block: [32, 4, 1]
args:
  - {type: u32, count: 4194304, fill: random}
  - {type: f16, count: 1048576, fill: random}
  - {type: f16, count: 4096, fill: random}
  - {type: f16, count: 8192}
  - {type: i32, value: 128}
