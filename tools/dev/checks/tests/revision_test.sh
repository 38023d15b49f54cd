#!/usr/bin/env bash
# Usage: revision_test.sh BUILD_DIRECTORY
set -euo pipefail
checks=$(realpath "$(dirname "$0")/..")
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$checks/../testing/end_to_end.sh"

test_no_run_has_changed_within_this_revision() {
    expect_status 0 "$checks/revision.sh" "$build" check
}

test_every_machine_has_a_stored_run() {
    local machine guest
    tar -xf "$checks/revision/guests.tar.xz"
    for guest in guest-tests/semantics/*/counts.elf; do
        pmusim run --max-insns 1 --stats stats "$guest" &>/dev/null || jq -r .machine stats
    done >machines
    grep -oP '\t-m\t\K[^\t]+' runs >>machines
    for machine in $(pmusim list | cut -d ' ' -f 1); do
        expect_status 0 grep -x -- "$machine" machines
    done
}

test_a_changed_run_is_stored_only_under_a_new_revision() {
    guests hello
    printf 'hello\thello.elf\n' >runs
    tar -cJf guests.tar.xz runs hello.elf
    echo 'model revision 0' >digests.txt
    expect_status 0 "$checks/revision.sh" "$build" update .
    expect_status 0 "$checks/revision.sh" "$build" check .
    sed -i '2s/^[^ ]*/0/' digests.txt
    expect_status 1 "$checks/revision.sh" "$build" check .
    expect_status 1 "$checks/revision.sh" "$build" update .
    expect_in err 'raise PMUSIM_MODEL_REVISION first'
}

run_cases
