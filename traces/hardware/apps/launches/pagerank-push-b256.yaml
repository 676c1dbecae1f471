code: ../sm_90/pagerank.sass
kernel: pagerank_push
grid: [1056, 1, 1]
block: [256, 1, 1]
args:
  - {type: i32, count: 2097152, fill: random, max: 262144}
  - {type: f32, count: 262144, fill: random}
  - {type: f32, count: 262144}
  - {type: i32, value: 2097152}
  - {type: i32, value: 8}
  - {type: f32, value: 0.85}
