#!/usr/bin/env bash
# Lint is silent on Linux's drivers. Each command has a run of its own, since one that works could
# make lint excuse another.
set -euo pipefail
# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "$0")/common.sh"
for directory in /usr/lib/linux-tools/*; do
    PATH=$directory:$PATH
done
command -v perf >/dev/null || skip 'perf is not installed'

test_perf_draws_no_finding() {
    cp "$subject" .
    local record='perf record -q -B -N --no-bpf-event --synth=no -o /dev/null'
    for command in 'perf stat true' "$record -F 50000 ./subject split 100000" \
        "$record -e instructions:k -c 3000 ./subject split 100" \
        "$record -e branches:u -c 100000000 true" \
        "$record -e branch-misses:upp -c 1001 ./subject guessing 20000"; do
        expect_status 0 pmusim exec --lint --strict sh -c "echo 2 >/proc/sys/kernel/kptr_restrict; $command"
    done
}

run_cases
