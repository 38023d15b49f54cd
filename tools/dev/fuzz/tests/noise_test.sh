#!/usr/bin/env bash
# No guest may bring pmusim down.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../testing/end_to_end.sh"

test_random_bytes_as_code_end_in_good_order() {
    local machine seed status
    for machine in $(pmusim list | cut -d ' ' -f 1); do
        for seed in $(seq "${NOISE_SEEDS:-12}"); do
            "$build/tools/dev/fuzz/pmusim-noise" "$machine" "$seed" >noise.elf
            status=0
            timeout -s KILL 20 pmusim run -m "$machine" --max-insns 20000 --memory 1M --stats stats.json noise.elf >out 2>err || status=$?
            if grep -E 'the emulator failed|cannot translate' err; then
                echo "$machine, seed $seed: the fault is pmusim's, not the guest's"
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

test_lock_on_a_register_is_undefined() {
    guests locked_register
    expect_status 126 pmusim run locked_register.elf
    expect_in err 'triple fault: #UD'
}

test_a_call_gate_faults_without_a_tss() {
    guests gate_without_tss
    expect_status 126 pmusim run gate_without_tss.elf
    expect_in err 'triple fault: #TS(0x0)'
}

run_cases
