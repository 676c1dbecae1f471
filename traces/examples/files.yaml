# Counts the first bytes of a file, and saves the 256 counts as raw 32-bit integers.
#   simt-sim --config h100 --param OUTPUT="$PWD/counts.bin" files.yaml
params: {INPUT: signal.cu, BYTES: 1024, OUTPUT: /dev/null}
code: signal.sass
kernel: histogram<unsigned char>
grid: 4
block: 128
args:
  - {type: u8, file: $(INPUT)}
  - {type: i32, value: BYTES}
  - {type: u32, count: 256, save: $(OUTPUT)}
