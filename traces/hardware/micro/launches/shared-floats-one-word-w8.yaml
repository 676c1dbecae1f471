code: ../sm_90/atomics.sass
kernel: add_shared_floats
grid: [1, 1, 1]
block: [256, 1, 1]
args:
  - {type: f32, count: 256}
  - {type: i32, value: 2}
  - {type: i32, value: 0}
  - {type: i32, value: 0}
