# Several kernels over named buffers: smooth a signal back and forth, and count its peaks each time.
params: {N: 65536, TURNS: 3}
code: signal.sass
symbols:
  taps: {type: f32, fill: 0.2}
buffers:
  signal: {type: f32, count: N, fill: random, range: [-1, 1]}
  spare: {type: f32, count: N}
  peaks: {type: u32, count: 1}
launches:
  - repeat: TURNS
    launches:
      - kernel: smooth
        grid: &grid (N + 255) / 256
        block: 256
        args: [{struct: [{type: i32, value: N}, signal]}, spare]
      - kernel: smooth
        grid: *grid
        block: 256
        args: [{struct: [{type: i32, value: N}, spare]}, signal]
      - kernel: count_above
        clear: peaks
        grid: *grid
        block: 256
        args: [signal, {type: i32, value: N}, {type: f32, value: 0.25}, peaks]
