#!/bin/sh
# Fails if a design has a latch, a loop, or a wire with two drivers or none.
# Usage: soundness.sh YOSYS TOP [-f DEFINES] SOURCES...
set -eu
yosys=$1 top=$2
shift 2

"$yosys" -q -p "read_slang -j 1 --ignore-assertions --top $top $*; proc; opt_expr; opt_clean; check -assert;
  select -assert-none t:*latch* t:*LATCH*"

# Yosys reads a variable that nothing drives as 'x, which the RTL also writes on purpose.
verilator --lint-only -Wno-fatal -Wno-lint -Wno-style -Wno-UNOPTFLAT -Wwarn-UNDRIVEN -Werror-UNDRIVEN \
  --unroll-count 4 -fno-inline --top-module "$top" "$@"
