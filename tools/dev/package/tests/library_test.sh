#!/usr/bin/env bash
# Usage: library_test.sh BUILD_DIRECTORY
#
# The installed library, as a C++ program and an older CMake project meet it.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/package/tests/common.sh
source "$here/common.sh"

rm -rf "$1/tools/dev/package/library-prefix"
cmake --install "$1" --prefix "$1/tools/dev/package/library-prefix" >/dev/null
use_prefix "$1/tools/dev/package/library-prefix"
read -ra includes <<<"$(pkg-config --cflags pmusim)"
read -ra libraries <<<"$(pkg-config --libs pmusim)"
strict=(-Wall -Wextra -pedantic -Werror "${includes[@]}")

test_each_header_compiles_by_itself_as_cplusplus() {
    local header compiler standard
    for header in "$prefix"/include/pmusim/*.h; do
        echo "#include <pmusim/${header##*/}>" >"${header##*/}.cpp"
    done
    for compiler in g++ clang++; do
        for standard in c++11 c++20; do
            "$compiler" "-std=$standard" "${strict[@]}" -fsyntax-only ./*.cpp
        done
    done
}

# A function that is declared outside extern "C" would be looked for under a mangled name.
test_every_function_links_from_cplusplus() {
    local header
    for header in "$prefix"/include/pmusim/*.h; do
        echo "#include <pmusim/${header##*/}>"
    done >all.cpp
    nm -D --defined-only "$LD_LIBRARY_PATH/libpmusim.so" | awk '{ print "auto *use_" $3 " = &" $3 ";" }' >>all.cpp
    grep -q use_pmusim_create all.cpp
    echo 'int main() {}' >>all.cpp
    g++ "${strict[@]}" all.cpp "${libraries[@]}"
}

test_a_cplusplus_program_drives_a_chip_and_a_machine() {
    g++ -std=c++11 "${strict[@]}" "$here/cplusplus.cpp" "${libraries[@]}"
    expect_status 0 ./a.out "$prefix/share/pmusim/demo/demo.elf"
    expect_lines out 'requests 1' 'observed 20' 'counted 20'
}

# Programs that were linked with version 0.1 ask for libpmusim.so.0, and have smaller structs.
test_the_soname_has_the_minor_version() {
    local version
    version=$(pkg-config --modversion pmusim)
    readelf --dynamic "$LD_LIBRARY_PATH/libpmusim.so" >dynamic
    grep -qF "soname: [libpmusim.so.${version%.*}]" dynamic
    [[ ! -e $LD_LIBRARY_PATH/libpmusim.so.0 ]]
}

test_a_project_that_asks_for_the_first_version_finds_this_one() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(old C)' 'find_package(pmusim 0.1 REQUIRED)' >CMakeLists.txt
    expect_status 0 cmake -S . -B build -G Ninja "-DCMAKE_PREFIX_PATH=$prefix"
}

run_cases
