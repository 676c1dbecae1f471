code: ../sm_90/atomics.sass
kernel: update_table
grid: [1056, 1, 1]
block: [256, 1, 1]
args:
  - {type: u32, count: 262144}
  - {type: u32, value: 262144}
  - {type: i32, value: 2}
  - {type: i32, value: 1}
