# Sources are listed in doc/gpus.md. "As H100" marks a figure that was measured on an H100 and is
# assumed to hold here. Later NVIDIA GPUs extend this file.
name: V100
architecture: 70

gpu:
  sms: 80                # MT4G
  clock: 1380 MHz        # MT4G: the PCIe card
  launch_cycles: 5000    # Accel-Sim's configuration
  block_interval: 1.2    # as H100
  block_turnaround: 280  # as H100

sm:
  schedulers: 4            # whitepaper
  scheduler: gtw           # as H100
  max_warps: 64            # occupancy calculator
  max_blocks: 32           # occupancy calculator
  control_bits: true       # Huerta
  register_read_window: 3  # Huerta
  wide_issue_interval: 3   # as H100
  warp_interval: 1         # as H100
  exit_latency: 24         # as H100
  indirect_latency: 38     # as H100
  convergence_latency: 13  # as H100
  barrier_latency: 13      # as H100
  barrier_delay: 6         # as H100
  barrier_wavefronts: 4    # as H100

# Lanes: whitepaper. Latencies: Jia. Queues, MMA latency, uniform and branch: as H100.
ops:
  fp32: {lanes: 16, latency: 4}
  int: {lanes: 16, latency: 4}
  imul: {lanes: 16, latency: 5}
  fp16: {lanes: 16, latency: 6}
  fp64: {lanes: 8, latency: 8}
  sfu: {lanes: 4, latency: 14, queue: 2}
  tensor: {lanes: 4, latency: 32}
  uniform: {lanes: 16, latency: 4}
  branch: {lanes: 16, latency: 8}

registers: {per_sm: 65536, per_block: 65536, per_thread: 256}  # occupancy calculator

code:
  size: 128 KiB        # Jia
  miss_latency: 200    # as H100
  stream_interval: 18  # as H100
  jump_cycles: 2       # as H100
  jump_interval: 5.2   # as H100

constant:
  size: 2 KiB               # Jia
  latency: 27               # Jia
  miss_latency: 62          # Jia
  second_miss_latency: 218  # Jia

control: {queue: 3, interval: 2, latency: 26, replay_cycles: 11}  # as H100

# As H100.
lsu:
  global_queue: 10
  shared_queue: 8
  front_depth: 30
  operand_cycles: 2
  scheduler_wavefront_cycles: 2
  read_latency: 8
  shuffle_latency: 24
  fence_latency: 500

shared:
  per_sm: 96 KiB     # occupancy calculator
  per_block: 96 KiB  # programming guide, recalled
  unit: 256          # occupancy calculator
  carve_outs: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 96 KiB]  # occupancy calculator
  latency: 19        # Jia

l1:
  size: 128 KiB     # whitepaper
  reserved: 7 KiB   # Jia
  ways: 4           # as H100
  tag_banks: 4      # as H100
  latency: 27       # RRZE: 28 for loads of 8 B
  fill_cycles: 0.4  # as H100: fitted to applications that L1 bounds
  max_reads: 512    # Accel-Sim's configuration
  max_writes: 256   # as H100
  write_buffer: 16  # as H100
  write_hold: 100   # as H100

crossbar: {request_width: 32, reply_width: 64}  # as H100

l2:
  size: 6 MiB           # whitepaper
  slices: 64            # whitepaper
  rounds: 2             # as H100
  clock: 1200 MHz       # RRZE: 2.45 TB/s
  latency: 212          # RRZE
  sector_latency: 5     # as H100
  atomic_interval: 1.5  # as H100
  update_latency: 3.5   # as H100

dram:
  bandwidth: 898 GB/s  # 4096 bits at 877 MHz
  efficiency: 0.98     # RRZE: reads reach 867 GB/s, and writes 897
  turnaround: 0.6      # RRZE: copies reach 809 GB/s
  write_delay: 150     # as H100, in the same nanoseconds
  latency: 412         # RRZE: 428 with refresh
  fetch_size: 64       # Jia
  # As H100, in the same nanoseconds.
  buses: 2
  banks: 32
  activate_interval: 3.4
  write_recovery: 1.1
  row_cycle: 64
  row_hold: 28
  refresh_interval: 2800
  refresh_cycles: 310
