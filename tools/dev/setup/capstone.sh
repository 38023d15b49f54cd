#!/usr/bin/env bash
# Usage: capstone.sh [ARCHIVE]
#
# Builds Capstone once, for a host whose own does not know RISC-V, and prints its prefix.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/setup/common.sh
source "$here/common.sh"

title=Capstone
debian_source=capstone
version=5.0.7
sha256=6427a724726d161d1e05fb49fff8cd0064f67836c04ffca3c11d6d859e719caa
upstream=https://github.com/capstone-engine/capstone/archive/refs/tags/$version.tar.gz
options=(-G Ninja -DCMAKE_C_COMPILER=cc -DCMAKE_BUILD_TYPE=None '-DCMAKE_C_FLAGS=-O1 -DNDEBUG'
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_LIBDIR=lib -DCAPSTONE_INSTALL=ON
    -DCAPSTONE_BUILD_TESTS=OFF -DCAPSTONE_BUILD_CSTOOL=OFF -DCAPSTONE_ARCHITECTURE_DEFAULT=OFF
    -DCAPSTONE_{X86,ARM,ARM64,MIPS,RISCV}_SUPPORT=ON)
# shellcheck source=tools/dev/setup/release.sh
source "$here/release.sh"

open_cache "${1:-}"
prefix=$cache/$({ echo "$sha256 ${options[*]}" && cc -dumpmachine; } | sha256sum | cut -c 1-16)
if [[ ! -d $prefix ]]; then
    fetch
    unpack "$work/source"
    say "building Capstone $version into $prefix"
    rm -rf "$cache/unfinished"
    if ! { cmake -S "$work/source" -B "$work/build" "${options[@]}" && cmake --build "$work/build" &&
        cmake --install "$work/build" --prefix "$cache/unfinished"; } >"$cache/build.log" 2>&1; then
        tail -n 20 "$cache/build.log" >&2
        fail "building Capstone failed; all its output is in $cache/build.log"
    fi
    rm "$cache/build.log"
    mv "$cache/unfinished" "$prefix" # in one step, so a prefix that exists is whole
fi
echo "$prefix"
