# A figure that names cases is set from those microbenchmarks in traces/hardware/micro. Other sources
# are listed in doc/gpus.md.
extends: families/volta-on.yaml
name: H100 SXM5 80 GB
architecture: 90

gpu:
  sms: 132                   # MT4G
  clock: 1980 MHz            # MT4G
  tensor_clock: 1830 MHz     # whitepaper; the times and cycles of wmma-* in apps
  launch_cycles: 3950  # launch-*, request-*: the card's 4,130 hide the last store's round trip
  graph_launch_cycles: 1750  # launch-g132-b32: 1.02 us from one launch of a graph to the next
  profiled_launch_cycles: 750  # fitted to captures; five launches took 900 to 1,800 more than in Nsight
  dependent_launch_cycles: 950  # hopper/dependent.csv

sm:
  max_warps: 64            # occupancy calculator, as are the next two
  max_blocks: 32
  barriers: 64
  register_read_window: 1  # fitted to loops of mixed arithmetic
  double_mma_interval: 16  # pipe-dmma-*

ops:
  fp32: {pipes: [fma, fma_lite]}          # whitepaper; pipe-ffma-*
  imul: {latency: 4}                      # pipe-imad-*
  fp16: {pipes: [fma, fp16], latency: 6}  # pipe-hfma2-*
  fp64: {lanes: 16, latency: 8}           # pipe-dfma-*
  uniform: {lanes: 32}                    # no stall sample finds this pipe busy
  sfu: {latency: 17}                      # pipe-mufu-*
  tensor: {lanes: 11, latency: 24}        # pipe-hmma-*: mma.sync stays under the card's peak

code:
  size: 32 KiB             # code-*
  lines_ahead: 4           # estimate
  prefetched: 64 KiB       # this and the next three: clock readings along cold code
  prefetched_latency: 70
  far_size: 64 KiB
  far_latency: 650

constant:
  latency: 28               # constant-*
  miss_latency: 80          # MT4G
  second_miss_latency: 160  # request-*

shared:
  per_sm: 228 KiB     # occupancy calculator
  per_block: 227 KiB  # whitepaper
  unit: 128           # occupancy calculator
  reserved: 1 KiB     # MT4G
  latency: 23         # Abdelkhalik, on an A100
  # Occupancy calculator.
  carve_outs: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]

# These three name cases of traces/hardware/hopper/timing.csv.
warpgroup:
  pass_cycles: 2         # mma-stream-*
  clock: 1650 MHz        # cuBLAS products that keep the pipes 73% busy run at 1,693 MHz
  least_interval: 13     # mma-registers-stream-n8-two-groups
  latency: 42            # mma-one-*
  queue: 7               # mma-issue-16
  sync_latency: 20       # estimate
  wavefront_interval: 4  # loads-beside-mma-*

tma:
  width: 110          # load-stream-128b-*
  read_latency: 12    # load-issue-*
  latency: 1          # load-rows1
  map_latency: 92     # load-first
  commit_latency: 30  # store-rows1

cluster:
  # From where one card placed clusters. Cards differ in which SMs are disabled.
  gpcs: [18, 36, 52, 68, 84, 100, 116, 124, 126, 128, 130, 132]
  max_blocks: 8        # estimate: one card had room for 248 clusters of 4 small blocks
  width: 20            # remote-stores, exchange-32k
  latency: 70          # multicast2-rows1
  access_latency: 95   # remote-chase

l1:
  size: 256 KiB    # whitepaper
  reserved: 8 KiB  # chase-line-*
  latency: 33      # chase-line-4k
  write_sharing: 44  # fitted to store-frontier and bfs-step
  max_reads: 640   # estimate: one SM keeps about 560 single sectors in flight

crossbar:
  clusters: 8               # whitepaper
  cluster_reply_width: 520  # scatter-read-4m-128b, l2-read-*
  merge_cycles: 200         # estimate, near the sectors that libraries' products ask of L2
  most_merged: 3            # chase-line-512k-allsms; load-all-sms-same in hopper/timing.csv

l2:
  size: 50 MiB           # MT4G
  slices: 80             # Accel-Sim's configuration
  partitions: 2          # MT4G
  group: 8               # whitepaper: 10 memory controllers
  slice_width: 64        # the A100's whitepaper
  link_width: 20.5       # fitted to the microbenchmarks
  input_width: 30        # fitted to the microbenchmarks
  clock: 1700 MHz        # lts__cycles_elapsed
  latency: 280           # chase-line-512k
  link_latency: 200      # atomic-latency, chase-cold-*
  link_queue: 300        # fitted to element-wise kernels over 2 to 32 MB
  copy_headers: 1        # fitted to kernels that both read and write several MB
  atomic_interval: 1.48  # atomic-one-counter
  copy_age: 5            # fitted to repeated launches over 24 to 48 MB, in the power.csv files
  partial_lines: 576     # dram-write32-stride*

dram:
  size: 80 GiB            # specification, recalled
  clock: 2619 MHz         # specification, recalled
  bandwidth: 3352 GB/s    # 5120 bits at 2619 MHz
  efficiency: 0.935       # dram-read128-w64
  latency: 555            # chase-cold-*
  turnaround: 0.2         # dram-copy128-w64
  write_delay: 240        # dram-copy128-*
  fetch_size: 64          # dram-read32-stride*
  banks: 32               # estimate
  buses: 4                # dram-read128-*: fitted to how latency rises with load
  activate_interval: 4.8  # scatter-read-128m-4b
  write_recovery: 1.8     # scatter-write-128m-*
  row_cycle: 90           # estimate: 45 ns
  row_hold: 40            # estimate
  refresh_interval: 3900  # clock readings: 11% of single reads are late,
  refresh_cycles: 440     # by up to this much

host: {bandwidth: 55 GB/s}  # a pinned copy of 64 MiB takes 1,217 us either way

energy:  # fitted to the power.csv files: see doc/energy.md
  idle: 132 W   # the mean of two cards, which drew 140 and 124 W
  limit: 700 W  # a device query
  sm: 40.1 pJ
  issue: 87.3 pJ
  fp32: 9.09 pJ
  int: 8.78 pJ
  fp16: 16.9 pJ
  fp64: 38.2 pJ
  sfu: 11 pJ
  tensor: 75.5 pJ
  shared: 510 pJ
  l1: 1010 pJ
  crossbar: 882 pJ
  l2: 933 pJ
  l2_link: 840 pJ
  dram: 2230 pJ
