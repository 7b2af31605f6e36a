#!/bin/sh
# Runs each program in the given folder; each checks itself against C. The sizes leave blocks,
# warps, tiles and unrolled loops partly full.
set -eu
export HEDDLE_MAX_CYCLES=5000000

while read -r program size; do
  # Not in a pipe, which would hide the failure of a program's second kernel.
  if ! said=$("$1/$program" "$size") || ! echo "$said" | grep 'elements match C'; then
    echo "FAILED: $program $size" >&2
    exit 1
  fi
done <<END
vector_add 1010
saxpy 1
saxpy 530
matmul 3
matmul 19
reduction 4500
histogram 4200
transpose 41
collatz 50
spin_lock 32
spin_lock 50
END
