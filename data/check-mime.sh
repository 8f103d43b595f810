#!/bin/sh
# Usage: check-mime.sh DEFINITION
# Builds a MIME database from the definition alone, and asks GIO what some files are.
set -eu

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
export XDG_DATA_HOME="$dir" XDG_DATA_DIRS="$dir" GIO_USE_VFS=local
mkdir -p "$dir/mime/packages"
cp "$1" "$dir/mime/packages/"
update-mime-database "$dir/mime"

is_recording() {
  printf '%s' "$2" >"$dir/$1"
  gio info -a standard::content-type "$dir/$1" | grep -q application/x-perf-data
}

is_recording perf.data x
is_recording perf.data.old x
is_recording run.perf.data x
is_recording little-endian PERFILE2
is_recording big-endian 2ELIFREP
! is_recording other.data x
