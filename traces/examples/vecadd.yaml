# Adds two vectors in blocks of B threads. Which block size is fastest?
#   simt-sim sweep --config h100 --over B=32,64,128,256,1024 vecadd.yaml
params: {B: 256, N: 4194304}
code: vecadd.sass # compiled already; vecadd.cu works too, if nvcc is installed
kernel: vecadd
grid: (N + B - 1) / B
block: B
args:
  - {type: f32, count: N, fill: random}
  - {type: f32, count: N, fill: random}
  - {type: f32, count: N}
  - {type: i32, value: N}
