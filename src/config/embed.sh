#!/bin/sh
# Prints the C source of shipped_gpus (see load.h) for the YAML files given.
set -eu

echo '#include "config/load.h"'
echo 'const struct shipped_gpu shipped_gpus[] = {'
for file; do
  name=$(basename "$file" .yaml)
  echo "{\"$name\", \"$name.yaml\","
  od -An -v -tx1 "$file" | sed 's/ *$//; s/  */\\x/g; s/.*/"&"/'
  echo '},'
done
echo '{0}};'
