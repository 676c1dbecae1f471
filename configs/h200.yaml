# The H100's SMs with another memory system. Sources are listed in doc/gpus.md.
extends: h100.yaml
name: H200

gpu: {launch_cycles: 2750}      # launch-*
l2: {size: 60 MiB, slices: 96}  # a device query; the same slices as the H100's, but all of them
dram:
  size: 140 GiB                 # specification, as are the next two
  clock: 3201 MHz
  bandwidth: 4814 GB/s          # 6016 bits
  efficiency: 0.915             # dram-read128-w64
energy: {idle: 0}  # not measured, so none is reported
