#!/bin/sh
# Follows docs/extending.md in a copy of the tree: applies its changes, and runs its commands.
set -eu

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R Makefile .ci asm docs fpga harness isa programs rtl tests "$copy"
cd "$copy"

unset MAKEFLAGS MAKELEVEL
export CFLAGS=-O0 # the commands are short, and the build is not
patch -p1 <docs/extending.md
make --silent
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```sh$/,/^```$/{/^```/!p}' docs/extending.md >commands.sh
GNUMAKEFLAGS=--silent sh -ex commands.sh
