code: ../sm_90/stores.sass
kernel: frontier
grid: [2048, 1, 1]
block: [512, 1, 1]
args:
  - {type: u8, count: 1048576, fill: random, max: 4}
  - {type: u8, count: 1048576}
  - {type: u8, count: 1048576}
  - {type: u8, count: 1048576}
  - {type: u8, count: 1}
