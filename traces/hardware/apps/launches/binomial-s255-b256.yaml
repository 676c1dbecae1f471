code: ../sm_90/binomial.sass
kernel: price_puts
grid: [256, 1, 1]
block: [256, 1, 1]
dynamic_shared_bytes: 2048
args:
  - {type: f32, count: 256, fill: random}
  - {type: f32, count: 256, fill: random}
  - {type: f32, count: 256}
  - {type: f32, value: 1.019}
  - {type: f32, value: 0.5003}
  - {type: f32, value: 0.4995}
