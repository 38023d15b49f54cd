#!/usr/bin/env bash
# Usage: configure.sh GOAL DIRECTORY [CMAKE_OPTION...]
#
# Installs what a goal of the Makefile needs, and configures a build directory for it.
set -euo pipefail

here=$(dirname "$0")
goal=$1
directory=$2
shift 2

"$here/packages.sh" "$goal"

options=(--log-level=WARNING)
if [[ ! -f $directory/CMakeCache.txt ]]; then
    options+=(-G Ninja -DBUILD_TESTING=OFF)
fi
# As in `make PMUSIM_UNICORN_TREE=DIRECTORY`. CMake remembers each, until it is given empty.
for name in PMUSIM_UNICORN_ARCHIVE PMUSIM_UNICORN_TREE PMUSIM_CAPSTONE_ARCHIVE PMUSIM_PROFILERS; do
    [[ ! -v $name ]] || options+=("-D$name=${!name:+$(realpath -ms "${!name}")}")
done
cmake -S "$here/../../.." -B "$directory" "${options[@]}" "$@"
