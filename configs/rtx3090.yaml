# Sources are listed in doc/gpus.md. RRZE's figures are from an A40, which has the same chip.
extends: a100.yaml
name: RTX 3090
architecture: 86

gpu:
  sms: 82          # Huerta
  clock: 1695 MHz  # specification, recalled

sm:
  max_warps: 48         # occupancy calculator
  max_blocks: 16        # occupancy calculator
  shared_pipes: [fp64]  # whitepaper

ops:
  fp32: {pipes: [fma, fma_lite]}              # whitepaper
  fp16: {pipes: [fma], latency: 5}            # Nsight Compute's guide; Huerta
  fp64: {lanes: 2, latency: 64, queue: 2}     # whitepaper; Accel-Sim's configuration; estimate
  tensor: {lanes: 2, latency: 33}             # whitepaper: FP32 accumulation; estimate

lsu: {global_queue: 5, shared_queue: 5, wavefront_cycles: 2}  # Huerta; RRZE: 64 B a clock

shared:
  per_sm: 100 KiB    # occupancy calculator
  per_block: 99 KiB  # programming guide, recalled
  carve_outs: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB]  # occupancy calculator

l1: {size: 128 KiB}  # whitepaper

crossbar: {clusters: 0}  # not known; the slices are the narrower part

l2:
  size: 6 MiB      # Huerta
  slices: 48       # Accel-Sim's configuration
  partitions: 1
  partial_lines: 110  # as H100: a ninth of the lines
  slice_width: 32  # RRZE: 2.5 TB/s
  clock: 1650 MHz  # RRZE: 2.5 TB/s
  latency: 250     # RRZE

dram:
  bandwidth: 936 GB/s  # 384 bits at 19.5 Gb/s
  efficiency: 0.99     # RRZE
  latency: 550         # RRZE
  buses: 1             # GDDR has no pseudo-channels
  refresh_cycles: 0    # not known; the latency above includes it
