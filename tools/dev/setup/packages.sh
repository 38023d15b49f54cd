#!/usr/bin/env bash
# Usage: packages.sh GOAL
#
# Installs the Debian packages that a goal lacks. It looks for the program or library itself, so a
# copy from anywhere else will do.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source "$(dirname "$0")/common.sh"

missing=()

# program COMMAND PACKAGE...
program() {
    have "$1" || missing+=("${@:2}")
}

# library PKG_CONFIG_NAME PACKAGE
library() {
    pkg-config --exists "$1" 2>/dev/null || missing+=("$2")
}

# present PATTERN PACKAGE
present() {
    compgen -G "$1" >/dev/null || missing+=("$2")
}

is_ubuntu() {
    grep -Eqs '^ID(_LIKE)?=.*ubuntu' "${PMUSIM_OS_RELEASE:-/etc/os-release}"
}

# Ubuntu has its browsers only as snaps, which a container cannot install.
browser() {
    program jq jq
    if ! is_ubuntu; then
        program chromium chromium
        program chromedriver chromium-driver
        program firefox-esr firefox-esr
    fi
}

# On Ubuntu, the `perf` in PATH is a script that may be there without the program.
perf_program() {
    if is_ubuntu; then
        present '/usr/lib/linux-tools/*/perf' linux-tools-generic
    else
        program perf linux-perf
    fi
}

packaging() {
    program dpkg-shlibdeps dpkg-dev
    program file file
}

program cc gcc libc6-dev
program cmake cmake
program ninja ninja-build
program pkg-config pkg-config
program clang clang
program ld.lld lld
program patch patch
program curl curl ca-certificates
library libelf libelf-dev
library libdw libdw-dev
library jansson libjansson-dev
library mpfr libmpfr-dev
library libzstd libzstd-dev
library libxxhash libxxhash-dev
library zlib zlib1g-dev
present /usr/include/libiberty/demangle.h libiberty-dev
library libarchive libarchive-dev
library liblzma liblzma-dev
present /usr/include/libfdt.h libfdt-dev

# For avr32cc, which the demo does without.
if [[ $1 != demo ]] && ! [[ -f $(llvm-config --includedir 2>/dev/null)/llvm-c/Core.h ]]; then
    missing+=(llvm-dev)
fi

case $1 in
build | demo) ;;
deb)
    packaging
    ;;
test | fuzz | coverage)
    [[ $1 != fuzz ]] || present "/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*" libclang-rt-dev
    [[ $1 != coverage ]] || program gcovr gcovr
    library cmocka libcmocka-dev
    program jq jq
    program g++ g++
    program aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    program riscv64-linux-gnu-gcc gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
    program xmllint libxml2-utils
    program gdb-multiarch gdb-multiarch
    program script bsdutils
    perf_program
    program cpio cpio
    program sqlite3 sqlite3
    program python3 python3
    program xz xz-utils
    program lz4 lz4
    program zstd zstd
    program git git
    packaging
    program callgrind_annotate valgrind
    program go golang-go
    [[ ${CI:-} != true ]] || browser
    program qemu-system-mips qemu-system-mips
    program qemu-system-arm qemu-system-arm
    program qemu-system-riscv64 qemu-system-misc
    ;;
lint)
    library cmocka libcmocka-dev
    program git git
    program g++ g++ # for the headers of the C++ library
    program clang-format clang-format
    program clang-tidy clang-tidy
    program shellcheck shellcheck
    ;;
bench)
    browser
    present /usr/bin/sqlite3 sqlite3
    present /usr/bin/python3 python3
    present /usr/bin/valgrind valgrind
    present /usr/bin/xz xz-utils
    program cpio cpio
    program qemu-system-i386 qemu-system-x86
    program qemu-system-mips qemu-system-mips
    program qemu-system-arm qemu-system-arm
    program qemu-system-riscv64 qemu-system-misc
    ;;
toolchains)
    program g++ g++
    program make make
    program bison bison
    program flex flex
    program xz xz-utils
    library gmp libgmp-dev
    library mpfr libmpfr-dev
    present /usr/include/mpc.h libmpc-dev
    present "$sources/binutils/binutils-*.tar.xz" binutils-source
    present "$sources/gdb.tar.xz" gdb-source
    present "$sources/gcc-12/gcc-12*.tar.xz" gcc-12-source
    present "$sources/newlib/newlib-*.tar.xz" newlib-source # headers for the simulator's tests
    ;;
*)
    fail "unknown goal '$1'; the goals are: build, deb, demo, test, lint, bench, fuzz, coverage, toolchains"
    ;;
esac

if ((${#missing[@]} > 0)); then
    install_packages "${missing[@]}"
fi
