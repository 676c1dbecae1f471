code: ../sm_90/kmeans.sass
kernel: kmeans_assign
grid: [586, 1, 1]
block: [256, 1, 1]
dynamic_shared_bytes: 2176
args:
  - {type: f32, count: 2400000, fill: random}
  - {type: f32, count: 512, fill: random}
  - {type: i32, count: 150000}
  - {type: i32, count: 32}
  - {type: i32, value: 150000}
  - {type: i32, value: 32}
