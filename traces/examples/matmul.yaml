# CUDA source whose defines and register cap follow the parameters. This one needs nvcc and nvdisasm.
#   simt-sim sweep --config h100 --over ROWS=1,2,4,8 --over REGISTERS=32,64 matmul.yaml
params: {N: 384, TILE: 32, ROWS: 4, REGISTERS: 64}
code: matmul.cu
defines: {TILE: TILE, ROWS: ROWS, REAL: float}
max_registers: REGISTERS
flags: [--use_fast_math]
kernel: matmul
grid: [N / TILE, N / TILE]
block: [TILE, TILE / ROWS]
args:
  - {type: f32, count: N * N, fill: random}
  - {type: f32, count: N * N, fill: random}
  - {type: f32, count: N * N}
  - {type: i32, value: N}
