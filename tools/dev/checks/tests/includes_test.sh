#!/usr/bin/env bash
# Usage: includes_test.sh SOURCE_DIRECTORY
set -euo pipefail
source_directory=$1
check=$source_directory/tools/dev/checks/includes.sh
table=tools/dev/checks/layers.txt
# shellcheck source=tools/dev/testing/cases.sh
source "$source_directory/tools/dev/testing/cases.sh"

# Starts an empty source tree that has the project's own table.
make_tree() {
    mkdir -p "${table%/*}"
    cp "$source_directory/$table" "$table"
}

add_file() {
    mkdir -p "${1%/*}"
    touch "$1" "${1%%/*}/CMakeLists.txt"
}

# includes FILE HEADER... makes the headers, and a file that includes each of them.
includes() {
    local header
    add_file "$1"
    for header in "${@:2}"; do
        add_file "$header"
        echo "#include \"${header#include/}\"" >>"$1"
    done
}

test_the_source_keeps_the_order() {
    expect_status 0 "$check" "$source_directory"
}

test_each_wrong_direction_is_named() {
    make_tree
    includes cpu/core/a.c include/pmusim/a.h cpu/core/a.h cpu/timing/a.h pmu/core/a.h
    includes include/pmusim/a.h sim/machine/a.h
    includes sim/devices/a.c sim/boards/a.h
    includes tools/exec/a.c tools/support/a.h tools/cli/a.h sim/machine/a.h
    expect_status 1 "$check" .
    expect_lines out \
        'cpu/core/a.c:3: cpu/core may not include from cpu/timing' \
        'cpu/core/a.c:4: cpu/core may not include from pmu/core' \
        'include/pmusim/a.h:1: include/pmusim may not include from sim/machine' \
        'sim/devices/a.c:1: sim/devices may not include from sim/boards' \
        'tools/exec/a.c:2: tools/exec may not include from tools/cli' \
        'tools/exec/a.c:3: tools/exec may not include from sim/machine'
}

test_relative_paths_and_scripts_are_followed() {
    make_tree
    includes loader/formats/a.c
    add_file loader/boot/a.h
    printf '#  include %s\n' '<sys/stat.h>' '"../boot/a.h"' '<loader/boot/a.h>' >loader/formats/a.c
    add_file tools/cli/tests/common.sh
    add_file tools/gdb/tests/a.sh
    echo '# shellcheck source=tools/cli/tests/common.sh' >tools/gdb/tests/a.sh
    expect_status 1 "$check" .
    expect_lines out 'loader/formats/a.c:2: * loader/boot' 'loader/formats/a.c:3: * loader/boot' \
        'tools/gdb/tests/a.sh:1: tools/gdb/tests may not include from tools/cli/tests'
}

test_only_one_folder_includes_unicorn() {
    make_tree
    add_file cpu/unicorn/a.c
    add_file cpu/isa/x86/a.c
    printf '#include <%s/unicorn.h>\n' unicorn | tee cpu/unicorn/a.c >cpu/isa/x86/a.c
    expect_status 1 "$check" .
    expect_lines out 'cpu/isa/x86/a.c:1: only cpu/unicorn may include Unicorn'
}

test_a_new_instruction_set_or_pmu_needs_no_row_but_may_not_use_another() {
    make_tree
    includes cpu/isa/new/a.c cpu/core/a.h cpu/isa/new/instructions/a.h
    includes pmu/new/a.c pmu/core/a.h
    includes sim/machines/a.c cpu/isa/new/a.h pmu/new/a.h
    expect_status 0 "$check" .
    includes cpu/isa/new/b.c cpu/isa/arm/a.h
    includes pmu/new/b.c pmu/arm/a.h
    expect_status 1 "$check" .
    expect_lines out 'cpu/isa/new/b.c:1: * cpu/isa/arm' 'pmu/new/b.c:1: * pmu/arm'
}

test_only_tests_use_tests() {
    make_tree
    includes pmu/arm/tests/a.c pmu/arm/a.h pmu/core/tests/a.h
    includes pmu/arm/a.c pmu/arm/tests/a.h
    expect_status 1 "$check" .
    expect_lines out 'pmu/arm/a.c:1: pmu/arm may not include from pmu/arm/tests'
}

test_a_folder_without_a_row_is_named() {
    make_tree
    add_file new/a.c
    add_file sim/a.c
    add_file tools/run/new/a.h
    mkdir build
    touch build/generated.c
    expect_status 1 "$check" .
    expect_lines out "new: this folder has no row in $table" 'sim: *' 'tools/run/new: *'
}

test_the_table_cannot_hold_a_cycle() {
    make_tree
    add_file sim/low/a.c
    printf '%s\n' 'sim/low: sim/high' 'sim/high: sim/low' 'sim/low:' >"$table"
    expect_status 1 "$check" .
    expect_lines out "$table:1: sim/high has no row above that of sim/low" "$table:3: sim/low has a row already"
}

run_cases
