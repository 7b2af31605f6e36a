#!/bin/sh
# Takes a sanitized build through libcudart, each checker and each recording. Usage: address.sh BUILD
# Other tests judge what these print; here only the sanitizers do.
set -eu
programs=$1/sanitized
out=$1/sanitized/out
mkdir -p "$out"
export HEDDLE_DEVICE=model HEDDLE_MAX_CYCLES=5000000

"$programs/errors" >/dev/null
HEDDLE_SEED=1 HEDDLE_STATS="$out/stats.jsonl" "$programs/features" >/dev/null

for source in tests/check/mistakes.cu tests/conformance/faults/faults.cu; do
  grep -o 'is("[a-z_]*")' "$source" | cut -d '"' -f 2 | sort -u | while read -r name; do
    HEDDLE_CHECK=all HEDDLE_MAX_CYCLES=20000 "$programs/$(basename "$source" .cu)" "$name" || true
  done >/dev/null 2>&1
done

export HEDDLE_DEVICE=lockstep
HEDDLE_CHECK=memory,race,init,sync,nan HEDDLE_REPORT="$out/one.html" HEDDLE_WAVES="$out/waves.fst" \
  HEDDLE_TRACE="$out/trace.json" "$programs/histogram" 300
HEDDLE_REPORT="$out/two.json" HEDDLE_WAVES="$out/waves.vcd" HEDDLE_TEXT_TRACE="$out/trace.txt" \
  HEDDLE_WATCH='c[3]' "$programs/matmul" 8
"$1/bin/heddle" compare "$out/one.html" "$out/two.json" -o "$out/both.html" >/dev/null
HEDDLE_WAVES="$out/last.fst" HEDDLE_LAST_CYCLES=100 HEDDLE_MAX_CYCLES=2000 \
  "$programs/faults" hang >/dev/null 2>&1
