#!/bin/sh
# An edit to a user's own policy must be synthesized, and nothing must be without one.
set -eu
scratch=$(mktemp -d)
netlist=build/fpga/edited_policy/gpu.json
trap 'rm -rf "$scratch" "${netlist%/*}"' EXIT

cp programs/policies/time_slices.sv "$scratch"
printf 'base = ulx3s\nscheduling = time_slices.sv\n' >"$scratch/edited_policy.conf"

# `touch` stands in for Yosys, and `:` takes its arguments.
synthesizes() {
  said=$(make "$netlist" CONFIG="$scratch/edited_policy.conf" YOSYS="touch $netlist.new; :") || exit
  case $said in *Synthesizing*) ;; *) false ;; esac
}

fail() { echo "$0: $1" >&2 && exit 1; }

synthesizes || fail "the first netlist was not made"
! synthesizes || fail "the netlist was made again, though nothing changed"
echo "// An edit" >>"$scratch/time_slices.sv"
synthesizes || fail "the netlist is older than the policy"
