code: ../sm_90/stores.sass
kernel: record_bytes
grid: [8192, 1, 1]
block: [256, 1, 1]
args:
  - {type: u8, count: 8388608}
  - {type: u32, value: 1}
