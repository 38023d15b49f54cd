#!/usr/bin/env bash
# pmusim exec on the Cortex-A9, whose counters cannot leave the kernel out.
set -euo pipefail
arch=arm debian_arch=armhf
# shellcheck source=tools/exec/tests/foreign.sh
source "$(dirname "$0")/foreign.sh"

# These count in user mode, or on several CPUs.
unset -f test_stat_is_exact_and_repeats test_record_and_report_name_the_hot_function \
    test_verify_and_lint_find_nothing test_four_cpus_count_apart

test_perf_counts_and_samples() {
    expect_status 0 foreign --verify sh -c "$QUICK"'
        perf stat -x, -o counts -e instructions ./long
        perf record -q -e instructions -c 100003 ./long
        perf report -i perf.data --stdio --sort sym >shares'
    expect_between 8800000 10000000 "$(count counts instructions)"
    expect_between 66 76 "$(awk '/three_parts/ { print $1 + 0 }' shares | cut -d. -f1)"
}

run_cases
