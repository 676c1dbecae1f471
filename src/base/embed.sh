#!/bin/sh
# Usage: embed.sh TABLE FILE...
# Prints C that defines TABLE with the files' contents; see embedded.h.
set -eu
printf '#include "base/embedded.h"\n\nconst struct embedded_file %s[] = {\n' "$1"
shift
for file; do
  printf '{"%s", ""\n' "${file##*/}"
  od -An -v -to1 "$file" | sed 's/ /\\/g; s/.*/"&"/'
  printf ', %d},\n' "$(wc -c <"$file")"
done
echo '{0}};'
