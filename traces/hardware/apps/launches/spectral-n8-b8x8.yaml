code: ../sm_90/spectral.sass
kernel: element_laplacian
grid: [1536, 1, 1]
block: [8, 8, 1]
args:
  - {type: f64, count: 786432, fill: random}
  - {type: f64, count: 4718592, fill: random}
  - {type: f64, count: 64, fill: random}
  - {type: f64, count: 786432}
