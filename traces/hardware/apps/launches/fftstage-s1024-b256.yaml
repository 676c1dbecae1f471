code: ../sm_90/fftstage.sass
kernel: fft_stage
grid: [8192, 1, 1]
block: [256, 1, 1]
args:
  - {type: f32, count: 8388608, fill: random}
  - {type: f32, count: 8388608}
  - {type: i32, value: 2097152}
  - {type: i32, value: 1024}
