#!/bin/sh
# Usage, from the top folder: install.sh BUILD PREFIX
set -eu
build=$1
prefix=$2
umask 022

# The shell leaves the ~ of `make install PREFIX=~/heddle` alone, unless it is bash.
case $prefix in \~ | \~/*) prefix=$HOME${prefix#\~} ;; esac
if [ "$(realpath -m "$prefix")" = "$(realpath "$build")" ]; then
  echo "Heddle is built in $build: give another PREFIX" >&2
  exit 1
fi

mkdir -p "$prefix"
rm -rf "$prefix/lib/heddle" "$prefix/share/heddle" "$prefix/share/doc/heddle"

# Usage: copy FOLDER TAR_ARGUMENTS. Everyone may read the copies, and running programs keep the old.
copy() {
  folder=$prefix/$1
  shift
  mkdir -p "$folder"
  tar --create --file "$files" --mode=u+rw,go=rX --exclude=__pycache__ "$@"
  tar --extract --file "$files" --directory "$folder" --touch \
    --no-same-owner --no-overwrite-dir --keep-directory-symlink
}

files=$(mktemp)
trap 'rm -f "$files"' EXIT
copy . --directory "$build" bin/heddle include/heddle.h lib share/man
copy share --dereference --directory "$build/share" heddle
copy share/heddle programs
copy share/doc/heddle README.md docs
