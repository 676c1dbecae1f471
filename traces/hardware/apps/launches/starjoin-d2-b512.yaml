code: ../sm_90/starjoin.sass
kernel: star_join
grid: [528, 1, 1]
block: [512, 1, 1]
args:
  - {type: i32, count: 3000000, fill: random, max: 2556}
  - {type: i32, count: 3000000, fill: random, max: 300000}
  - {type: i32, count: 3000000, fill: random, max: 200000}
  - {type: i32, count: 3000000, fill: random, max: 10000}
  - {type: i32, count: 300000, fill: random, max: 25}
  - {type: u8, count: 200000, fill: random, max: 25}
  - {type: u64, count: 200}
  - {type: i32, value: 3000000}
  - {type: i32, value: 1100}
