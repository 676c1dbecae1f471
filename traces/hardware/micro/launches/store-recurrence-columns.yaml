code: ../sm_90/stores.sass
kernel: recurrence
grid: [1, 1, 1]
block: [224, 1, 1]
args:
  - {type: f32, count: 65536, fill: random}
  - {type: f32, count: 65536, fill: random}
  - {type: i32, value: 128}
  - {type: i32, value: 256}
  - {type: i32, value: 1}
