#!/usr/bin/env bash
# Usage: threads_test.sh BUILD_DIRECTORY
set -euo pipefail
# shellcheck source=tools/dev/testing/gdb_server.sh
source "$(dirname "$0")/../../dev/testing/gdb_server.sh"

hash gdb-multiarch || skip "this needs gdb-multiarch, which Debian has"

guest=$build/guest-tests/cpus/x86/sharing.elf

test_each_cpu_is_a_thread_that_stops_once_at_a_breakpoint() {
    for quantum in 1 20000; do
        options=(--cpus 3 --quantum "$quantum" --append cpus=3)
        expect_status 0 pmusim run "${options[@]}" --stats plain "$guest"
        serve run "${options[@]}" --stats debugged "$guest"
        debug "$guest" <<'END'
break note_number
commands
printf "thread %d is CPU %d\n", $_thread, cpu
continue
end
tbreak add
continue
END
        grep '^thread' out | sort >seen
        expect_lines seen 'thread 1 is CPU 0' 'thread 2 is CPU 1' 'thread 3 is CPU 2'
        expect_end 0
        cmp plain debugged
    done
}

test_a_thread_steps_both_ways_while_the_others_take_their_turns() {
    serve run --cpus 3 --append cpus=3 "$guest"
    debug "$guest" <<'END'
tbreak work thread 3
continue
info threads
thread 2
set $before = $pc
stepi
printf "moved %d in %d\n", $pc != $before, $_thread
reverse-stepi
printf "back %d in %d\n", $pc == $before, $_thread
thread 3
set $before = $pc
reverse-stepi
stepi
printf "again %d in %d\n", $pc == $before, $_thread
END
    expect_in out '(CPU 2)' 'moved 1 in 2' 'back 1 in 2' 'again 1 in 3'
    expect_end 0
}

test_going_back_finds_the_cpu_that_wrote() {
    serve run --cpus 3 --append cpus=3 "$guest"
    debug "$guest" <<'END'
tbreak add thread 1
continue
watch numbers[2]
reverse-continue
printf "writer %d saw %d\n", $_thread, numbers[2]
END
    expect_in out 'writer 3 saw 0'
    expect_end 0
}

run_cases
