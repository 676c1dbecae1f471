# A struct passed by value, and values for a __constant__ array and a __device__ variable.
params: {N: 65536, GAIN: 2.0}
code: signal.sass
symbols:
  taps: {type: f32, fill: [0.0625, 0.25, 0.375, 0.25, 0.0625]}
  gain: {type: f32, value: GAIN}
kernel: smooth
grid: (N + 255) / 256
block: 256
args:
  - struct: # padded as C does
      - {type: i32, value: N}
      - {type: f32, count: N, fill: ramp, modulo: 16}
  - {type: f32, count: N}
