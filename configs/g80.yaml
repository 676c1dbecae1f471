# Sources are listed in doc/gpus.md. "Recalled" figures were not checked against their source.
name: GeForce 8800 GTX

gpu:
  sms: 16                          # whitepaper
  clock: 1350 MHz                  # specification, recalled: the shader clock
  launch_cycles: 5000              # estimate
  block_interval: 4                # estimate
  block_turnaround: 100            # estimate
  block_policy: refill_when_empty  # as users of these GPUs reported

sm:
  schedulers: 1            # whitepaper
  scheduler: lrr           # estimate
  issue_interval: 2        # whitepaper: the scheduler runs at half the shader clock
  max_warps: 24            # occupancy calculator
  max_blocks: 8            # occupancy calculator
  max_block_threads: 512   # occupancy calculator
  barrier_latency: 20      # Wong, recalled, on GT200

# Lanes: whitepaper and programming guide. Latencies: Wong, recalled, on GT200. This GPU has no
# FP64, halves, MMA or uniform pipe; those figures are estimates that let any trace run.
ops:
  fp32: {pipes: fma, lanes: 8, latency: 24}
  int: {pipes: fma, lanes: 8, latency: 24}
  imul: {pipes: fma, lanes: 2, latency: 96}
  fp16: {pipes: fma, lanes: 4, latency: 24}
  fp64: {pipes: fma, lanes: 0.25, latency: 192}
  sfu: {lanes: 2, latency: 32}
  tensor: {pipes: fma, lanes: 0.25, latency: 256}
  uniform: {pipes: fma, lanes: 8, latency: 24}
  branch: {lanes: 8, latency: 24}

# Occupancy calculator; per_thread recalled.
registers: {per_sm: 8192, per_block: 8192, per_thread: 124, unit: 256, partitions: 2, scope: block}

constant: {latency: 56}      # estimate
control: {replay_cycles: 4}  # estimate

lsu:
  coalescing: in_order  # best practices guide
  wavefront_cycles: 2   # programming guide, recalled: two clocks a pass
  shuffle_latency: 72   # estimate: through shared memory

shared:
  per_sm: 16 KiB     # occupancy calculator
  per_block: 16 KiB  # programming guide, recalled
  unit: 512          # occupancy calculator
  banks: 16          # programming guide, recalled
  latency: 36        # Volkov, recalled

l1: {size: 0, latency: 36}  # no cache for global data; the latency is an estimate

crossbar: {request_width: 16, reply_width: 16}  # estimates

l2:
  size: 0
  slices: 6            # whitepaper: memory partitions
  interleave: 256      # NVIDIA's transpose paper, recalled
  latency: 300         # estimate
  atomic_interval: 40  # estimate

dram:
  bandwidth: 86.4 GB/s  # specification
  efficiency: 0.86      # Volkov, recalled: 74 GB/s
  latency: 444          # Volkov, recalled
