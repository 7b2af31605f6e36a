#!/bin/sh
# Prints the manual page, from the command's own help. Usage: manual.sh HEDDLE
set -eu
heddle=$1

as_it_is() {
  text=$("$heddle" "$@")
  echo .nf
  printf '%s\n' "$text" | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
  echo .fi
}

cat <<END
.TH HEDDLE 1 "" "$("$heddle" --version)"
.SH NAME
heddle \\- run CUDA programs on an open GPU
.SH SYNOPSIS
.B heddle
.I COMMAND
.RI [ OPTIONS "] ..."
.SH DESCRIPTION
END
as_it_is --help

for command in $("$heddle" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'); do
  echo ".SH HEDDLE $(echo "$command" | tr '[:lower:]' '[:upper:]')"
  as_it_is "$command" --help
done

cat <<'END'
.SH FILES
.TP
.I ~/.cache/heddle
The simulators, each built on its first use. HEDDLE_CACHE names another folder.
.TP
.I PREFIX/share/doc/heddle
The whole manual.
.TP
.I PREFIX/share/heddle/programs
Example programs, and a suite for heddle sweep.
END
