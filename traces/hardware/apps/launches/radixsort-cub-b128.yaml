code: ../sm_90/radixsort.sass
kernel: radix_tiles
grid: [1024, 1, 1]
block: [128, 1, 1]
args:
  - {type: u32, count: 1048576, fill: random}
  - {type: u32, count: 1048576}
  - {type: i32, value: 0}
  - {type: i32, value: 16}
