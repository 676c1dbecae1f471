code: ../sm_90/motion.sass
kernel: estimate_motion
grid: [60, 34, 1]
block: [16, 16, 1]
args:
  - {type: u32, count: 130560, fill: random}
  - {type: u32, count: 136640, fill: random}
  - {type: u32, count: 2040}
