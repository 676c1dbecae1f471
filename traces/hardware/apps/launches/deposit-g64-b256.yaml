code: ../sm_90/deposit.sass
kernel: deposit_charge
grid: [1056, 1, 1]
block: [256, 1, 1]
args:
  - {type: f32, count: 1600000, fill: random}
  - {type: f32, count: 262144}
  - {type: i32, value: 400000}
  - {type: i32, value: 64}
