code: ../sm_90/atomics.sass
kernel: add_shared_floats
grid: [1, 1, 1]
block: [1024, 1, 1]
args:
  - {type: f32, count: 1024}
  - {type: i32, value: 8}
  - {type: i32, value: 0}
  - {type: i32, value: 1}
