# shellcheck shell=bash
# For tests of the program in this directory.

# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

sources=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# make_library FILE OPTION...
make_library() {
    gcc -O2 -g -fomit-frame-pointer -shared -fPIC "${@:2}" "$sources/library.c" -o "$1"
}

make_program() {
    make_library libsum.so
    # shellcheck disable=SC2016
    g++ -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -fno-reorder-blocks-and-partition -pie -fPIE -pthread \
        "$sources/program.cpp" -L. -lsum -Wl,-rpath,'$ORIGIN' -o program
}

# line_of TEXT gives its number in library.c.
line_of() {
    grep -n "$1" "$sources/library.c" | cut -d : -f 1
}
