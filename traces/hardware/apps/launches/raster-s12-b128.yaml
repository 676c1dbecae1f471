code: ../sm_90/raster.sass
kernel: rasterise
grid: [625, 1, 1]
block: [128, 1, 1]
args:
  - {type: f32, count: 160000, fill: random}
  - {type: f32, count: 720000, fill: random}
  - {type: u64, count: 2073600}
  - {type: i32, value: 80000}
  - {type: i32, value: 1920}
  - {type: i32, value: 1080}
  - {type: f32, value: 12.0}
