#!/usr/bin/env bash
# Debian's kernel and perf on icelake and zen4.
set -euo pipefail
# shellcheck source=tools/exec/tests/perf.sh
source "$(dirname "$0")/perf.sh"

# run_on MACHINE SCRIPT
run_on() {
    cp "$subject" .
    expect_status 0 pmusim exec -m "$1" --lint sh -ec "$QUICK; dmesg >log; $2"
    if grep -E '^lint:' err || grep -E 'WARNING|Firmware Bug|unchecked MSR|Call Trace' log; then
        exit 1
    fi
}

test_icelake_counts() {
    run_on icelake '
        perf stat -x, -o plain -d ./subject one_part 3000000
        perf stat -x, -o guessed ./subject guessing 1000000
        perf stat -x, -o shares --topdown -a ./subject guessing 1000000
        perf stat -x, -o floats -e r10c7:u ./subject fusing 100000'
    expect_in log 'PEBS fmt4+' 'Icelake events' '32-deep LBR, full-width counters'
    expect_between 12000000 13000000 "$(count plain instructions)"
    expect_between 4.99 5.01 "$(count plain slots) / $(count plain cycles)"
    expect_between 0.85 1 "$(count plain topdown-retiring) / $(count plain slots)"
    expect_between 490000 520000 "$(count guessed branch-misses)"
    expect_between 0.5 0.61 "$(count guessed topdown-bad-spec) / $(count guessed slots)"
    expect_between 99.5 100.5 "$(tail -1 shares | tr , '\n' | awk '{ sum += $1 } END { print sum }')"
    (($(count floats r10c7:u) == 200000))
}

test_icelake_samples() {
    run_on icelake '
        perf record -q -B --no-bpf-event -o precise -e branch-misses:uppp -c 1001 ./subject guessing 200000
        perf record -q -B --no-bpf-event -o calls --call-graph lbr -e cycles:uppp -c 10007 ./subject split 500000
        perf record -q -B --no-bpf-event -o lbr -b -e cycles:u -c 10007 ./subject split 500000
        perf mem -t load record -U -q -B --no-bpf-event -o loads -c 1000 ./subject striding 200000'
    expect_between 95 105 "$(samples precise culprit)"
    expect_three_to_one calls
    expect_between 790 810 "$(samples calls ' main$')"
    expect_three_to_one lbr brstacksym
    expect_between 195 205 "$(samples loads '^ *[0-9a-f]*000 .*L3 hit.* 77 .* loader$' addr,data_src,weight,ip,sym)"
}

test_zen4() {
    run_on zen4 '
        perf stat -x, -o guessed ./subject guessing 1000000
        perf stat -x, -o floats -e rff03:u ./subject fusing 100000
        perf record -q -B --no-bpf-event -o lbr -b -e cycles:u -c 10007 ./subject split 500000
        perf record -q -B --no-bpf-event -o operations -e ibs_op/cnt_ctl=1/ -c 10016 -a ./subject guessing 2000000'
    expect_in log 'Fam17h+ 16-deep LBR, core perfctr' 'AMD IBS detected'
    expect_between 490000 520000 "$(count guessed branch-misses)"
    (($(count floats rff03:u) == 800000))
    expect_three_to_one lbr brstacksym
    expect_between 160 260 "$(samples operations ' culprit$')" # 2,000,000 / 10,016 are expected
}

run_cases
