code: ../sm_90/atomics.sass
kernel: add_shared_floats
grid: [1, 1, 1]
block: [32, 1, 1]
args:
  - {type: f32, count: 32}
  - {type: i32, value: 16}
  - {type: i32, value: 32}
  - {type: i32, value: 0}
