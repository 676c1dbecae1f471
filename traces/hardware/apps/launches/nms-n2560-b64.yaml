code: ../sm_90/nms.sass
kernel: overlap_masks
grid: [40, 40, 1]
block: [64, 1, 1]
args:
  - {type: f32, count: 10240, fill: random}
  - {type: u64, count: 102400}
  - {type: f32, value: 0.5}
