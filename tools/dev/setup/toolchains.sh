#!/usr/bin/env bash
# Usage: toolchains.sh [JOBS [binutils|simulator|gcc]...]
#
# Builds the bfin-elf tools from Debian's source packages into the user's cache folder. A part that
# is finished leaves a stamp there and is never built again. One that was interrupted starts over.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/setup/common.sh
source "$here/common.sh"

jobs=${1:-$(nproc)}
parts=("${@:2}")
((${#parts[@]} > 0)) || parts=(binutils simulator gcc)

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim/bfin-elf
work=$prefix/work
log=$prefix/build.log

# step DESCRIPTION COMMAND...
step() {
    say "$part: $1"
    "${@:2}" >>"$log" 2>&1 && return
    tail -n 20 "$log" >&2
    fail "$part: $1 failed; all its output is in $log"
}

# unpack ARCHIVE [TAR_OPTION...]
unpack() {
    step "unpacking $1" tar -C "$work/source" --strip-components=1 "${@:2}" -xf "$1"
}

# The tools are built once and do little work, so they are built without optimisation.
configure() {
    step configuring ../source/configure --target=bfin-elf --prefix="$prefix" --disable-nls \
        --disable-werror --disable-plugins --disable-shared --with-system-zlib --without-zstd \
        --without-debuginfod CFLAGS='-O0 -w' CXXFLAGS='-O0 -w' "$@"
}

# build DESCRIPTION MAKE_ARGUMENT...
build() {
    step "$1" make --jobs="$jobs" MAKEINFO=true "${@:2}"
}

build_binutils() {
    unpack "$sources"/binutils/binutils-*.tar.xz --exclude=gold --exclude=gprofng
    configure --disable-libctf
    build "building the assembler" all-gas
    build "building the linker and the utilities" all-ld all-binutils
    build installing install-gas install-ld install-binutils
}

# Benchmarks compare with the simulator, so it is optimised as its makers would.
build_simulator() {
    unpack "$sources/gdb.tar.xz" --exclude=gdb/gdb/testsuite
    configure --disable-gdb --disable-gdbserver --disable-libctf --enable-sim
    build "building its libraries" all-bfd all-opcodes all-readline all-gnulib
    build building all-sim CFLAGS=-O2
    build installing install-sim CFLAGS=-O2
}

build_gcc() {
    unpack "$sources"/gcc-12/gcc-12*.tar.xz --anchored \
        --exclude='*/'{libgfortran,libgo,libgomp,libphobos,libsanitizer,libstdc++-v3} \
        --exclude='*/gcc/'{ada,fortran,go,po} --exclude='*/gcc/testsuite/'{g++.dg,gcc.dg,gcc.target}
    configure --enable-languages=c --without-headers --with-newlib --without-isl \
        --enable-checking=no --disable-{analyzer,gcov,lto,multilib,plugin,threads}
    build "configuring the compiler" configure-gcc all-build-libiberty all-build-libcpp
    build "building its generators" -C gcc -f Makefile -f "$here/gcc-headers.mk" config.h.gch
    build "building the compiler, which takes longest" all-gcc
    build "building libgcc" all-target-libgcc CFLAGS_FOR_TARGET=-O2 LIBGCC2_DEBUG_CFLAGS=
    # Debian has taken the manual out, and the installation would find it out of date.
    touch gcc/s-tm-texi
    build installing install-gcc install-target-libgcc
}

wanted=()
for part in "${parts[@]}"; do
    declare -F "build_$part" >/dev/null || fail "unknown part '$part'"
    [[ -f $prefix/$part.built ]] || wanted+=("$part")
done
"$here/packages.sh" toolchains # the tests use the source packages too
if ((${#wanted[@]} > 0)); then
    mkdir -p "$prefix"
    exec {lock}>"$prefix/lock"
    flock --nonblock "$lock" || { say "waiting for another build of the tools" && flock "$lock"; }
fi

# The makefiles are not ours: they get neither the caller's make options nor its compiler flags.
unset MAKEFLAGS MFLAGS MAKELEVEL CPPFLAGS LDFLAGS
export PATH=$prefix/bin:$PATH CONFIG_SHELL=/bin/sh MAKEINFO=true
for part in "${wanted[@]}"; do
    [[ ! -f $prefix/$part.built ]] || continue
    rm -rf "$work" "$log"
    mkdir -p "$work/source" "$work/build"
    cd "$work/build"
    "build_$part"
    cd "$prefix"
    touch "$part.built"
    rm -rf "$work" "$log"
done
say "the Blackfin tools are in $prefix/bin"
