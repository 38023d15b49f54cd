#!/usr/bin/env bash
# Usage: cpus_test.sh BUILD_DIRECTORY
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../tools/dev/testing/end_to_end.sh"
guests=$build/guest-tests/cpus/x86

test_some_seed_finds_a_race_and_finds_it_every_time() {
    expect_status 0 pmusim run --cpus 2 "$guests/race.elf"
    seed=1
    while pmusim run --cpus 2 --seed "$seed" "$guests/race.elf"; do
        ((++seed <= 100))
    done
    expect_status 1 pmusim run --cpus 2 --seed "$seed" --engine step --record t "$guests/race.elf"
    expect_status 1 pmusim replay t
}

# transfers PADDED prints the transfers that the guest's one contended line of source has made.
transfers() {
    expect_status 0 pmusim run --cpus 4 --append "padded=$1" --profile p.callgrind \
        --profile-events line_transfers "$guests/false-sharing.elf"
    callgrind_annotate --auto=yes p.callgrind | awk '/\*tally = \*tally \+ 1/ { print $1 + 0 }'
}

# Each CPU has over 100 turns, and takes the line in each.
test_false_sharing_shows_on_its_line_and_padding_ends_it() {
    (($(transfers 0) >= 400))
    (($(transfers 1) == 0))
}

test_a_test_file_can_ask_for_cpus() {
    jq -n --arg guest "$guests/sharing.elf" \
        '{guest: $guest, options: ["--cpus", "5", "--append", "cpus=5"]}' >five.test.json
    expect_status 0 pmusim test five.test.json
}

test_a_number_of_cpus_that_cannot_be_is_refused() {
    expect_refusal "*--cpus*'0' is not a number from 1 to 64*" run --cpus 0 "$guests/race.elf"
    expect_refusal "*--cpus*'65' is not a number from 1 to 64*" run --cpus 65 "$guests/race.elf"
    expect_refusal "*--quantum*'0' is not a number from 1*" run --quantum 0 "$guests/race.elf"
    expect_refusal "machine ap7000 has one CPU, and cannot have 2" \
        run --cpus 2 "$build/guest-tests/workloads/avr32/trivial.elf"
}

run_cases
