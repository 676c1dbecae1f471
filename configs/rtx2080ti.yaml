# Sources are listed in doc/gpus.md.
extends: v100.yaml
name: RTX 2080 Ti
architecture: 75

gpu:
  sms: 68          # Huerta
  clock: 1545 MHz  # MT4G

sm:
  max_warps: 32         # occupancy calculator
  max_blocks: 16        # occupancy calculator
  shared_pipes: [fp64]  # whitepaper

ops:
  fp64: {lanes: 2, latency: 54, queue: 2}  # Jia, on a T4; the queue is an estimate
  sfu: {latency: 15}                       # Jia

lsu: {wavefront_cycles: 2}  # Jia: 64 B a clock

shared:
  per_sm: 64 KiB                # occupancy calculator
  per_block: 64 KiB             # programming guide, recalled
  carve_outs: [32 KiB, 64 KiB]  # occupancy calculator
  latency: 22                   # Jia, recalled

l1: {size: 96 KiB, latency: 32}  # Jia

l2:
  size: 5.5 MiB    # MT4G
  slices: 44       # two a channel, as in Accel-Sim's configuration
  clock: 1000 MHz  # MT4G: 1.3 TB/s
  latency: 176     # MT4G

dram:
  bandwidth: 616 GB/s  # 352 bits at 14 Gb/s
  efficiency: 0.95     # MT4G: 584 GB/s
  latency: 496         # MT4G
  buses: 1             # GDDR has no pseudo-channels
  refresh_cycles: 0    # not known; the latency above includes it
