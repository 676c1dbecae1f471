# Four SMs of an A100 with their share of its L2 and DRAM. Work that is spread evenly over the chip
# behaves much the same here, and takes 1/27 of the time to simulate.
extends: a100
name: A100, a slice of 4 SMs
gpu.sms: 4
l2: {size: 1536 KiB, slices: 4, group: 2}
dram.bandwidth: 76 GB/s
