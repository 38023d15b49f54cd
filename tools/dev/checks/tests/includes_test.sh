#!/usr/bin/env bash
# Usage: includes_test.sh SOURCE_DIRECTORY
set -euo pipefail
source_directory=$1
check=$source_directory/tools/dev/checks/includes.sh
# shellcheck source=tools/dev/testing/cases.sh
source "$source_directory/tools/dev/testing/cases.sh"

test_the_source_keeps_the_directions() {
    expect_status 0 "$check" "$source_directory"
}

test_each_wrong_direction_is_named() {
    mkdir -p include common cpu/unicorn pmu loader sim tools guest-tests
    printf '#include %s\n' '"cpu/core/core.h"' '"pmusim/bus.h"' '"pmu/core/pmu.h"' >cpu/a.c
    printf '#  include <%s/unicorn.h>\n' unicorn | tee cpu/unicorn/b.c >cpu/b.c
    printf '#include %s\n' '"sim/machine/machine.h"' >include/c.h
    printf '#include %s\n' '<sys/stat.h>' '"../sim/machine/machine.h"' >loader/d.c
    printf '#include %s\n' '"loader/formats/image.h"' '"tools/support/status.h"' >sim/e.c
    printf '#include %s\n' '"sim/machine/machine.h"' '"cpu/core/core.h"' >tools/f.c
    expect_status 1 "$check" .
    expect_lines out \
        'cpu/a.c:3: cpu/ may not include from pmu/' \
        'cpu/b.c:1: only cpu/unicorn/ may include Unicorn' \
        'include/c.h:1: include/ may not include from sim/' \
        'loader/d.c:2: loader/ may not include from sim/' \
        'sim/e.c:2: sim/ may not include from tools/' \
        'tools/f.c:2: tools/ may not include from cpu/'
}

run_cases
