#!/bin/sh
# Takes a sanitized build through what uses threads: the model, and a program that calls libcudart
# from several. The kernels have no races, which would be the host's too. Usage: thread.sh BUILD
set -eu
export HEDDLE_DEVICE=model HEDDLE_THREADS=4 HEDDLE_MAX_CYCLES=5000000

"$1/sanitized/histogram" 20000
"$1/sanitized/matmul" 48
"$1/sanitized/features" >/dev/null
"$1/sanitized/beside_libheddle" programs/saxpy.s
for seed in 1 2 3 4; do "$1/sanitized/random_streams" $seed 4 200 $((seed % 2 * 2000)); done
for device in model rtl; do
  HEDDLE_DEVICE=$device HEDDLE_CONFIG=quad "$1/sanitized/random_streams" 5 4 60 2000
done
HEDDLE_DEVICE=rtl HEDDLE_CHECK=memory HEDDLE_REPORT="$1/sanitized/report.html" "$1/sanitized/features" >/dev/null
