code: ../sm_90/partition.sass
kernel: partition_rows
grid: [512, 1, 1]
block: [512, 1, 1]
args:
  - {type: u32, count: 2097152, fill: random}
  - {type: u32, count: 2097152, fill: random}
  - {type: i32, count: 256}
  - {type: u32, count: 4718592}
  - {type: i32, value: 9216}
