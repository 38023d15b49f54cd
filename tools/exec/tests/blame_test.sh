#!/usr/bin/env bash
# A gate that fails names the function and the line.
set -euo pipefail
# shellcheck source=tools/exec/tests/profiled/common.sh
source "$(dirname "$0")/profiled/common.sh"

test_a_slowdown_of_two_percent_in_a_library_is_named() {
    make_program
    echo '{"exec": ["./program", "sum"], "counts": {"levels.user.instructions": {"value": null, "tolerance": "1%"}}}' >sum.test.json
    pmusim test --update . >out
    expect_in out 'saved its profile as '
    cp -r .pmusim-baselines saved
    pmusim test --update . >out
    expect_in out '1 passed'

    make_library libsum.so -DSLOWER
    expect_status 1 pmusim test .
    grep -qE '\+(1\.[5-9]|2\.[0-4])[0-9]%  checksum in libsum.so$' out
    grep -A 1 'checksum in libsum.so' out | grep -qE " library.c:$(line_of 'the planted line')\$"
    diff -r saved .pmusim-baselines

    rm -r .pmusim-baselines
    expect_status 1 pmusim test .
    expect_in out 'no profiles to compare: --update saves one'
}

run_cases
