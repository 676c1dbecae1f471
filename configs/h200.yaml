# The H100's SMs with another memory system. Sources are listed in doc/gpus.md.
extends: h100.yaml
name: H200

gpu: {launch_cycles: 2900}      # measured: launch-*
l2: {size: 60 MiB, slices: 96}  # a device query; the same slices as the H100's, but all of them
dram: {bandwidth: 4814 GB/s}    # 6016 bits at 3201 MHz
