#!/bin/sh
# Prints the names that the libraries' symbols get, as pairs for objcopy --redefine-syms.
# Usage: names.sh LIBHEDDLE_OBJECT LIBCUDART_OBJECT
#
# libcudart uses the driver inside libheddle, so libheddle exports what it needs. Those names take a
# prefix, or a program's own `fail` or `append` would stand in for them. So do the driver's heddle_
# functions, which leaves their names to the calls that harness/api/heddle defines as public_NAME.
set -eu
{
  nm --portability --undefined-only "$2"
  nm --portability --extern-only --defined-only "$1"
} | awk '
  $2 == "U" { is_wanted[$1] = 1; next }
  /^public_/ { print $1, "heddle_" substr($1, length("public_") + 1) }
  /^heddle_/ || ($1 in is_wanted) { print $1, "heddle_inner_" $1 }'
