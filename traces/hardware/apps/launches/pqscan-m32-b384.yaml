code: ../sm_90/pqscan.sass
kernel: scan_codes
grid: [48, 8, 1]
block: [384, 1, 1]
args:
  - {type: u32, count: 1600000, fill: random}
  - {type: f32, count: 65536, fill: random}
  - {type: f32, count: 1600000}
  - {type: i32, value: 200000}
