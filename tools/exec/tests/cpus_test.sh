#!/usr/bin/env bash
# Debian's kernel and perf on several CPUs.
set -euo pipefail
# shellcheck source=tools/exec/tests/perf.sh
source "$(dirname "$0")/perf.sh"

test_perf_counts_and_samples_each_cpu() {
    cp "$subject" .
    pmusim exec --cpus 4 --lint --strict sh -c "$QUICK"'
        perf stat -a -A -x, -o counts -e instructions:u taskset -c 2 ./subject one_part 5000000
        perf record -q -a -o all -e instructions:u -c 100003 sh -c "taskset -c 1 ./subject one_part 5000000 & taskset -c 3 ./subject one_part 2500000; wait"'
    expect_between 20000000 21000000 "$(awk -F, '$1 == "CPU2" { print $2 }' counts)"
    expect_between 0 1000000 "$(awk -F, '$1 ~ /CPU[013]/ { sum += $2 } END { print sum }' counts)"
    perf script -i all -F cpu,ip,sym 2>/dev/null | grep -w one_part | awk '{ print $1 }' | sort | uniq -c >samples
    expect_lines samples '* @(199|200) \[001\]' '* @(99|100) \[003\]'
}

test_a_task_that_migrates_counts_as_on_one_cpu() {
    cp "$subject" .
    local counting='perf stat -x, -e instructions:u,cpu-migrations -o'
    pmusim exec sh -c "$counting one ./subject one_part 30000000"
    # shellcheck disable=SC2016 # the guest's shell expands it
    pmusim exec --cpus 4 sh -c "$counting"' four ./subject one_part 30000000 &
        while kill -0 $!; do
            cpu=$(((cpu + 1) % 4))
            sleep 0.01
            for child in $(cat /proc/$!/task/$!/children); do taskset -pc $cpu $child >/dev/null || true; done
        done 2>/dev/null
        wait'
    expect_between 3 30 "$(count four cpu-migrations)"
    (($(count four instructions:u) == $(count one instructions:u)))
}

test_a_run_repeats_and_replays() {
    local command=(sh -c 'for i in 1 2 3 4; do seq 3000 | sort -r | cksum & done; wait; cat /proc/stat')
    for run in first second; do
        pmusim exec --cpus 4 --seed 7 --record trace --stats stats "${command[@]}" >out
        mkdir ../$run
        mv trace stats out ../$run
    done
    diff -r -x trace ../first ../second # a trace also has the times of the host's directories
    expect_json ../first/stats 'all(.cpus[]; .events.instructions > 1000000)'
    expect_status 0 pmusim replay ../first/trace
    cmp out ../first/out
}

run_cases
