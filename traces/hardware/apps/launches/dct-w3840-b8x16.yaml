code: ../sm_90/dct.sass
kernel: dct_quantise
grid: [30, 270, 1]
block: [8, 16, 1]
args:
  - {type: u8, count: 8294400, fill: random}
  - {type: f32, count: 64, fill: random}
  - {type: u32, count: 4147200}
  - {type: i32, value: 3840}
