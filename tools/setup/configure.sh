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
unicorn_prefix=$("$here/unicorn.sh")

options=(--log-level=WARNING)
if [[ ! -f $directory/CMakeCache.txt ]]; then
    options+=(-G Ninja -DBUILD_TESTING=OFF)
fi
if [[ -n $unicorn_prefix ]]; then
    export CMAKE_PREFIX_PATH=$unicorn_prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
fi
cmake -S "$here/../.." -B "$directory" "${options[@]}" "$@"
