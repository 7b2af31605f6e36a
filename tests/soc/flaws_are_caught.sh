#!/bin/sh
# Shows that the check of `make check-synthesis` can fail. Usage: flaws_are_caught.sh YOSYS
set -eu
yosys=$1

refuses() {
  if said=$(fpga/soundness.sh "$yosys" "$1" tests/soc/flaws.sv 2>&1); then
    echo "fpga/soundness.sh accepts module $1" >&2
    exit 1
  fi
  case $said in
  *"$2"*) ;;
  *) printf '%s\n' "Module $1 was not refused for '$2':" "$said" >&2 && exit 1 ;;
  esac
}

refuses latch 'selection is not empty'
refuses loop 'logic loop'
refuses two_drivers 'conflicting drivers'
refuses no_driver 'not driven'
