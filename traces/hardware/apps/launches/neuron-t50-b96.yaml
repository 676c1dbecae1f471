code: ../sm_90/neuron.sass
kernel: step_neurons
grid: [209, 1, 1]
block: [96, 1, 1]
args:
  - {type: f32, count: 20000, fill: random}
  - {type: f32, count: 20000, fill: random}
  - {type: f32, count: 20000}
  - {type: i32, count: 20000}
  - {type: i32, value: 20000}
  - {type: i32, value: 50}
  - {type: f32, value: 0.025}
