#!/usr/bin/env bash
# A gate that fails names the function and the line, and so do the manual's recipes for CI.
set -euo pipefail
# shellcheck source=tools/exec/tests/profiled/common.sh
source "$(dirname "$0")/profiled/common.sh"

test_a_slowdown_of_two_percent_in_a_library_is_named() {
    make_program
    echo '{"exec": ["./program", "sum"], "counts": {"levels.user.instructions": {"value": null, "tolerance": "+1%"}},
        "options": ["--profile", "own.folded"]}' >sum.test.json
    pmusim test --update . >out
    expect_in out 'saved its profile as '
    expect_in own.folded ';main;checksum '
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

# recipe N prints the Nth block of shell commands in the manual's YAML.
recipe() {
    awk -v wanted="$1" '/[:-] [|]$/ { inside = ++count == wanted; indent = 0; next }
        inside { match($0, /^ */); indent = indent ? indent : RLENGTH; if (RLENGTH < indent) exit; print }' \
        "$sources/../../../../docs/guide/diff.md"
}

test_the_recipes_for_ci() {
    local git=(git -c user.name=test -c user.email=test@localhost) slower
    make_program
    "${git[@]}" init --quiet
    for slower in '' -DSLOWER; do
        printf 'libsum.so:\n\tgcc -O2 -g -shared -fPIC %s %s -o $@\n' "$slower" "$sources/library.c" >Makefile
        "${git[@]}" add Makefile
        "${git[@]}" commit --quiet -m "build $slower"
    done
    GITHUB_SHA=$(git rev-parse HEAD)
    export GITHUB_SHA CI_COMMIT_SHA=$GITHUB_SHA CI_MERGE_REQUEST_DIFF_BASE_SHA=$GITHUB_SHA^ GITHUB_STEP_SUMMARY=summary RUNNER_TEMP=$PWD TMPDIR=$PWD
    expect_status 1 bash -ec "$(recipe 1)"
    expect_in summary 'FAIL: That is above the limit of +1%.' "library.c:$(line_of 'the planted line')"
    rm diff.html
    expect_status 1 bash -ec "$(recipe 2)"
    expect_in out 'checksum in libsum.so'
    expect_in diff.html '"name":"checksum"'
}

run_cases
