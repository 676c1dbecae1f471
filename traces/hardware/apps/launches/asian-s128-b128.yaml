code: ../sm_90/asian.sass
kernel: asian_option
grid: [512, 1, 1]
block: [128, 1, 1]
args:
  - {type: u32, count: 65536, fill: random}
  - {type: f32, count: 65536}
  - {type: i32, value: 128}
  - {type: f32, value: 0.0002}
  - {type: f32, value: 0.0177}
  - {type: f32, value: 100.0}
