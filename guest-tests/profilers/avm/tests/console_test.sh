#!/usr/bin/env bash
# Usage: console_test.sh BUILD_DIRECTORY DIRECTORY FILE
#
# Types at DIRECTORY/ARCH/FILE, a router with either front end.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../../tools/dev/testing/end_to_end.sh"
routers=("$2"/{mips,thumb}/"$3")

test_typed_commands_give_reports() {
    for router in "${routers[@]}"; do
        printf '%s\r\n' pz$'\b's 'echo "all" > /proc/avm/profile/action' 'msleep 20' 'cat csv' \
            'cat statistic' 'cat nothing' 'echo set 9 1 > perform' exit >input
        expect_status 0 pmusim run --max-insns 1000000000 --lint --strict "$router" <input
        expect_in out ' tunnel' '# measure time 20 msec' ';BTIM;' 'receive_packet+0x0/' 'CPU0 Timers:' \
            "there is no file 'nothing'" 'there is no counter 9'
    done
}

test_a_boot_argument_starts_a_run() {
    for router in "${routers[@]}"; do
        expect_status 0 pmusim run --max-insns 1000000000 --append 'quiet boot_profiling=3' "$router" \
            <<<$'msleep 5\ncat statistic\ncat help\nexit'
        expect_in out 'CPU0 Hw-Irqs:'
        grep -qE '768 pages|3 MiB' out
    done
}

test_the_uart_gets_each_sample() {
    for router in "${routers[@]}"; do
        expect_status 0 pmusim run --max-insns 1000000000 "$router" <<<$'echo codeuart > action\nmsleep 9\ncat csv\nexit'
        bytes=$(od -An -v -tx1 out | tr -d ' \n')
        grep -a ';CODE;' out | cut -d';' -f9,11 | sed 's/0x//g; s/;//; s/^/7e00/' >frames
        (($(wc -l <frames) >= 5))
        while read -r frame; do
            [[ $bytes == *"$frame"* ]]
        done <frames
    done
}

run_cases
