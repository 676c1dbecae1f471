code: ../sm_90/tablecipher.sass
kernel: table_cipher
grid: [528, 1, 1]
block: [256, 1, 1]
args:
  - {type: u32, count: 1440000, fill: random}
  - {type: u32, count: 1440000}
  - {type: u32, count: 1024, fill: random}
  - {type: u32, count: 44, fill: random}
  - {type: i32, value: 360000}
