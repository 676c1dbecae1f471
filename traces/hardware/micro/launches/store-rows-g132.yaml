code: ../sm_90/stores.sass
kernel: row_bytes
grid: [132, 1, 1]
block: [256, 1, 1]
args:
  - {type: u8, count: 2433024}
  - {type: i32, value: 72}
