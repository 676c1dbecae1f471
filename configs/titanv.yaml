# Sources are listed in doc/gpus.md.
extends: v100.yaml
name: Titan V

gpu: {clock: 1200 MHz}           # Accel-Sim's configuration
l2: {size: 4.5 MiB, slices: 48}  # Accel-Sim's configuration
dram: {bandwidth: 653 GB/s}      # 3072 bits at 850 MHz
