code: ../sm_90/stores.sass
kernel: record_words
grid: [2048, 1, 1]
block: [256, 1, 1]
args:
  - {type: u32, count: 2097152}
  - {type: u32, value: 1}
