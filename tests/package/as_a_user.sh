#!/bin/sh
# An ordinary user clones the last commit, builds it, installs it and makes both packages. From each
# of the four, with its origin gone, a CUDA program runs on the RTL of a configuration of their own.
set -eu

if [ $# = 0 ]; then
  [ -e .git ] || { echo "Skipped outside a git checkout: $0" && exit; }
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  git clone --quiet --bare --no-hardlinks . "$folder/origin"
  cp tests/package/uses.sh "$0" "$folder"
  cd "$folder"
  set -- env -i PATH="$PATH" HOME="$folder" JOBS="${JOBS:-1}" sh as_a_user.sh at-home
  if [ "$(id -u)" = 0 ]; then
    chown -R 65534:65534 .
    set -- setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
  fi
  "$@"
  exit
fi

# shellcheck source=tests/package/uses.sh
. ./uses.sh
simulators() { find "$HOME/.cache/heddle" -name '*.so' 2>/dev/null | wc -l; }

builds_a_configuration() {
  rm -rf "$HOME/.cache/heddle"
  printf 'base = ulx3s\nl1_kib = 4\n' >own.conf
  runs_cuda "$1" --config own.conf --stats=launch
  says '"l1_kib":4' tr -d ' ' <launch
  [ "$(simulators)" = 1 ] || fail "$1 built no simulator"
  echo "$1 built a configuration, and ran a CUDA program on it."
}

has_default_prebuilt() {
  rm -rf "$HOME/.cache/heddle"
  runs_cuda "$1"
  [ "$(simulators)" = 0 ] || fail "$1 had to build the simulator of default"
  if [ "$(uname -m)" = x86_64 ] && objdump -d "$1"/share/heddle/prebuilt/*.so | grep -q '%[yz]mm'; then
    fail "the prebuilt simulator needs AVX"
  fi
}

git clone --quiet "file://$HOME/origin" clone
rm -rf origin
make --silent -C clone -j"$JOBS"
builds_a_configuration "$HOME/clone/build"

deb=$(command -v dpkg-deb >/dev/null && echo deb) || echo "Skipped without dpkg-deb: make deb"
make --silent -C clone install dist ${deb:+"$deb"} PREFIX="$HOME/installed"
tar --extract --file clone/build/*.tar.gz
[ -z "$deb" ] || dpkg-deb --extract clone/build/*.deb .
rm -rf clone

builds_a_configuration "$HOME/installed"
for prefix in "$HOME"/heddle-* ${deb:+"$HOME/opt/heddle"}; do
  has_default_prebuilt "$prefix"
  builds_a_configuration "$prefix"
done
