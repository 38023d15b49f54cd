#!/usr/bin/env bash
# Debian's perf, under pmusim exec on a Core 2.
set -euo pipefail
# shellcheck source=tools/exec/tests/perf.sh
source "$(dirname "$0")/perf.sh"

test_stat() {
    cp "$subject" .
    pmusim exec -m penryn --lint --strict sh -c '
        perf stat -x, -o short -e instructions:u,instructions:k,cycles:u,branches:u ./subject one_part 1000000
        perf stat -x, -o long -e instructions:u,instructions:k,cycles:u,branches:u ./subject one_part 5000000
        perf stat -x, -o group -e "{branches:u,branch-misses:u}" ./subject guessing 100000
        perf stat -x, -o l2 -e cache-references,cache-misses true
        perf stat -x, -o l1 -e L1-dcache-loads,L1-dcache-load-misses true
        perf stat -x, -o shared -e branches:u,branch-misses,cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses ./subject one_part 12000000'
    (($(count long instructions:u) - $(count short instructions:u) == 16000000))
    (($(count long branches:u) - $(count short branches:u) == 4000000))
    expect_between 16000000 16000010 "$(count long cycles:u) - $(count short cycles:u)"
    expect_between 100000 2000000 "$(count long instructions:k)"
    expect_between 45000 56000 "$(count group branch-misses:u)"
    expect_between 100 100 "$(count group branches:u 5)"
    expect_between 20 50 "$(count shared branches:u 5)"
    expect_between 11000000 13000000 "$(count shared branches:u)"
    expect_between 0.05 1 "$(count l2 cache-misses) / $(count l2 cache-references)"
    expect_between 0.001 0.2 "$(count l1 L1-dcache-load-misses) / $(count l1 L1-dcache-loads)"
}

test_record_repeats() {
    cp "$subject" .
    pmusim exec -m penryn perf record -o first.data ./subject split 3000000 2>err
    mv first.data perf.data
    pmusim exec -m penryn perf record -o first.data ./subject split 3000000 2>err
    cmp first.data perf.data
    perf report --stdio --sort sym 2>/dev/null | grep -v '^#' >shares
    expect_between 72 76 "$(awk '/three_parts/ { print $1 + 0 }' shares)"
    expect_between 23 26 "$(awk '/one_part/ { print $1 + 0 }' shares)"
}

test_record_with_each_facility() {
    cp "$subject" .
    pmusim exec -m penryn sh -c "$QUICK"'
        perf record -q -o calls -g -e cycles:u -c 10007 ./subject split 500000
        perf record -q -o lbr -b -e cycles:u -c 10007 ./subject split 500000
        perf record -q -o bts -e branches:u -c 1 -d ./subject split 1000
        perf record -q -o skidded -e branch-misses:u -c 1001 ./subject guessing 200000
        perf record -q -o precise -e branch-misses:upp -c 1001 ./subject guessing 200000'
    expect_three_to_one calls
    expect_between 790 810 "$(samples calls ' main$')"
    expect_three_to_one lbr brstacksym
    expect_between 95 105 "$(samples precise culprit)"
    expect_between 95 105 "$(samples skidded bystander)"
    perf script -i bts -F ip,addr | sort | uniq -c | awk '$1 == 2999 || $1 == 999 { print $1 }' | sort -n >loops
    expect_lines loops 999 2999
}

test_a_program_reads_its_own_counter() {
    expect_status 0 pmusim exec -m penryn --verify --lint --strict "$subject" self 1000
    expect_lines out '1002 10[01]?' # the loop, a call and a return; and then the way through read()
    expect_in err 'verify: passed'
}

test_detailed_timing_adds_cycles() {
    pmusim exec -m penryn --timing detailed --stats stats.json true
    expect_json stats.json '.events.cycles > 1.2 * .events.instructions'
}

run_cases
