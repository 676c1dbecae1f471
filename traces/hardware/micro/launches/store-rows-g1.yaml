code: ../sm_90/stores.sass
kernel: row_bytes
grid: [1, 1, 1]
block: [256, 1, 1]
args:
  - {type: u8, count: 51200}
  - {type: i32, value: 200}
