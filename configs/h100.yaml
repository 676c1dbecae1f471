# Sources are listed in doc/gpus.md.
extends: a100.yaml
name: H100 SXM5 80 GB
architecture: 90
gpu: {sms: 132, clock: 1980 MHz, launch_cycles: 3950}
sm: {wide_issue_interval: 3}
ops:
  fp32: {pipes: [fma, fma_lite]}
  fp16: {pipes: [fma, fp16], latency: 6}
  fp64: {lanes: 16}
  sfu: {latency: 17}
  tensor: {lanes: 11, latency: 24}
code: {size: 32 KiB, miss_latency: 200, stream_interval: 18}
constant: {latency: 28, miss_latency: 80, second_miss_latency: 160}
shared:
  per_sm: 228 KiB
  per_block: 227 KiB
  carve_outs: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
l1: {size: 256 KiB, ways: 4, reserved: 8 KiB, max_reads: 640, max_writes: 256}
crossbar: {reply_width: 64, clusters: 8, cluster_request_width: 300, cluster_reply_width: 520}
l2: {size: 50 MiB, group: 8, clock: 1700 MHz, latency: 280, sector_latency: 5, link_latency: 200, atomic_interval: 1.48, partial_lines: 576}
dram: {bandwidth: 3352 GB/s, efficiency: 1, latency: 555, buses: 4, banks: 32, row_hold: 40, activate_interval: 4.8, row_cycle: 90, refresh_interval: 3900, refresh_cycles: 440, write_delay: 270, turnaround: 0.3}
