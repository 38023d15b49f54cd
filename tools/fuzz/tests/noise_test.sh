#!/usr/bin/env bash
# No guest may bring pmusim down.
set -euo pipefail
# shellcheck source=tools/cli/tests/common.sh
source "$(dirname "$0")/../../cli/tests/common.sh"

test_random_bytes_as_code_end_in_good_order() {
    local machine seed status
    for machine in $(pmusim list | cut -d ' ' -f 1); do
        for seed in $(seq "${NOISE_SEEDS:-12}"); do
            "$build/tools/fuzz/pmusim-noise" "$machine" "$seed" >noise.elf
            status=0
            timeout -s KILL 20 pmusim run -m "$machine" --max-insns 20000 --memory 1M --stats stats.json noise.elf >out 2>err || status=$?
            if grep 'the emulator failed' err && { [[ $machine =~ bf537|ap7000 ]] || ! grep -qF '(abort)' err; }; then
                echo "$machine, seed $seed: the host process faulted"
                exit 1
            fi
            if ((status != 126)) && ! jq -e '.exit.reason == "guest" or .exit.reason == "limit"' stats.json >/dev/null; then
                echo "$machine, seed $seed: status $status"
                exit 1
            fi
            rm -f stats.json
        done
    done
}

test_an_abort_inside_unicorn_is_a_crash_of_the_guest() {
    guests locked_register
    expect_status 126 pmusim run locked_register.elf
    expect_in err 'pmusim: the emulator failed on this guest (abort)'
}

run_cases
