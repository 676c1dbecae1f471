code: ../sm_90/mixes.sass
kernel: partial_lines
grid: [264, 1, 1]
block: [1024, 1, 1]
args:
  - {type: u32, count: 524288}
  - {type: i32, value: 8}
  - {type: u32, value: 1}
  - {type: u32, value: 4}
