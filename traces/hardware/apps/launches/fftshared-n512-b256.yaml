code: ../sm_90/fftshared.sass
kernel: fft512
grid: [2048, 1, 1]
block: [256, 1, 1]
args:
  - {type: f32, count: 2097152, fill: random}
  - {type: f32, count: 2097152}
