#!/usr/bin/env bash
# --profile and sweep.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../dev/testing/end_to_end.sh"

here=$build/tools/analysis/report/x86
pitfalls=$build/guest-tests/demo/x86/pitfalls.elf

# The sums of a callgrind file's lines for instructions.
sum_of_lines() {
    awk '/^calls=/ { getline; next } /^0x/ { for (i = 3; i <= NF; i++) sums[i] += $i; last = NF }
         END { for (i = 3; i <= last; i++) printf "%.0f%s", sums[i], i < last ? " " : "\n" }' "$1"
}

# expect_exact ARGUMENT... wants one profile from both engines, with the totals of the stats.
expect_exact() {
    local engine totals
    rm -f stats.json {fast,step}.{callgrind,folded}
    for engine in fast step; do
        pmusim run --engine $engine --stats stats.json --profile $engine.callgrind --profile $engine.folded "$@" >out 2>err || true
    done
    totals=$(jq -r '[.events[]] | join(" ")' stats.json)
    sum_of_lines fast.callgrind >sums
    expect_lines sums "$totals"
    expect_in fast.callgrind "summary: $totals"
    if ! cmp <(cat fast.callgrind fast.folded) <(cat step.callgrind step.folded); then
        echo "from $*"
        exit 1
    fi
}

test_paths_follow_calls_and_tail_calls() {
    pmusim run --profile paths.folded --profile - "$here/report_shapes.elf" >out
    expect_lines paths.folded 'shapes 4' 'shapes;</script><img src=x onerror=document.title=1>\\x3b& 300' 'shapes;outer 42' \
        'shapes;outer;leaf 1020' 'shapes;outer;tail_callee 30' 'shapes;outer;tail_caller 20'
    expect_in out '1,020   72.03%   72.03%  leaf' '42    2.97%   78.53%  outer' '1,416  '
}

test_paths_follow_task_switches() {
    pmusim run --profile paths.folded "$here/report_tasks.elf"
    expect_in paths.folded 'second_task;leaf 10200' 'tasks;first_task;tail_callee 300'
    if grep -E 'first_task.*(second_task|leaf)' paths.folded; then exit 1; fi
}

test_paths_follow_longjmp() {
    expect_exact "$build/guest-tests/verify/x86/control-flow.elf"
    expect_in fast.folded 'main;test_long_jump;descend;descend;descend;claim_callers '
    if grep -E 'test_long_jump.*test_long_jump|jump_out;.*claim_callers' fast.folded; then exit 1; fi
}

test_slices_nest_when_a_cycle_is_no_whole_number_of_nanoseconds() {
    pmusim run -m mips34k --append scale=0.001 --profile run.json "$build/guest-tests/workloads/mips/sort.elf" >out
    # shellcheck disable=SC2016
    expect_json run.json '[.traceEvents[] | select(.ph == "X" and .tid == 1) | (.ts * 1000 | round) as $from | [$from, $from + (.dur * 1000 | round)]]
        | length > 10 and (reduce .[] as [$from, $to] ({ends: [], nests: true};
            .ends |= map(select(. > $from)) | .nests = (.nests and all(.ends[]; . >= $to)) | .ends += [$to]) | .nests)'
}

test_every_machine_is_exact_under_both_engines() {
    local guest machine seed
    for guest in "$build"/guest-tests/semantics/*/counts.elf "$build"/guest-tests/profilers/avm/*/avm-recording.elf; do
        expect_exact --max-insns 1000000 "$guest"
    done
    for machine in $(pmusim list | cut -d ' ' -f 1); do
        for seed in 1 2 3 4 5; do
            pmusim-random -m "$machine" --seed $seed --count 1 --length 60 --write random.elf >out
            expect_exact -m "$machine" --max-insns 10000 random.elf
        done
    done
}

test_any_event_can_be_profiled_and_the_guest_counts_the_same() {
    local arch option
    for arch in x86 mips arm avr32; do
        for option in misses=1 mispredicts=1; do
            pmusim run --append "scale=0.001 $option" --record plain.trace "$build/guest-tests/workloads/$arch/sort.elf" >out 2>err || {
                expect_in out 'this chip cannot count'
                continue
            }
            pmusim replay --profile-events load_misses,mispredicts,divides --profile any.callgrind plain.trace | cmp - out
            expect_in any.callgrind 'events: load_misses mispredicts divides' "summary: $(sum_of_lines any.callgrind)"
            echo "$arch" >>compared
        done
    done
    expect_in compared x86 mips arm avr32
    pmusim run --append case=skid --profile-events mispredicts --profile paths.folded "$pitfalls" >out
    local guesses
    guesses=$(awk '/;guess / { print $2 }' paths.folded)
    ((guesses > 9500 && guesses < 10500)) # half of 20,000
}

test_branches_are_profiled_by_their_kind() {
    local arch conditional direct indirect returns branches
    for arch in x86 mips arm avr32; do
        pmusim run --append scale=0.001 --profile kinds.callgrind \
            --profile-events conditional_branches,all_direct_branches,indirect_branches,returns,branches \
            "$build/guest-tests/workloads/$arch/sort.elf" >out
        expect_in kinds.callgrind "summary: $(sum_of_lines kinds.callgrind)"
        read -r conditional direct indirect returns branches < <(sum_of_lines kinds.callgrind)
        ((conditional > 0 && conditional < branches && indirect > 0))
        # The rest enter and leave handlers, or are returns whose condition failed.
        ((direct + indirect + returns <= branches && direct + indirect + returns > branches * 9 / 10))
    done
}

test_a_resonant_period_is_cured_by_jitter() {
    pmusim run --profile - "$pitfalls" >out
    expect_in out 'instructions in user mode: 2,000 samples, 0 lost' '100.00%    4.00%   +96.00  parse_and_print' 'Overall error: 96.00%'
    pmusim sweep --skid 0,0..9 --seed 1..3 --append 'jitter=100 seed={seed}' -j 1 "$pitfalls" >serial
    pmusim sweep --skid 0,0..9 --seed 1..3 --append 'jitter=100 seed={seed}' -j 3 "$pitfalls" | cmp - serial
    expect_lines serial '*overall error' '*' '*  0     3 * [0-3].??% * [0-3].??% * [0-3].??%  *' '* 0..9     3 * [0-3].??%  *'
}

test_skid_is_cured_by_pebs() {
    pmusim sweep --skid 0,10 --append case=skid "$pitfalls" >out
    expect_lines out '*' '*' '*  0     1 * 0.0?%  guess +0.0?' '* 10     1 * 100.00%  copy +100.00'
    pmusim sweep --skid 10 --append 'case=skid precise=1' "$pitfalls" >out
    expect_lines out '*' '*' '* 10     1 * 0.0?%  guess +0.0?'
    expect_status 1 pmusim sweep --skid 0 "$here/report_shapes.elf"
    expect_in out 'the guest took no samples'
}

test_lost_samples_and_timer_samples_are_counted() {
    pmusim run -m pentium-m --profile - "$build/sim/lint/x86/lint_masked_lvtpc.elf" >out || true
    grep -qE 'samples?, [1-9][0-9,]* lost' out
    printf 'echo code > action\nmsleep 20\nexit\n' >input
    pmusim run --sample-vector 7 --profile - "$build/guest-tests/profilers/avm/arm/router.elf" <input >out
    expect_in out 'The guest sampled cycles: '
}

test_counters_that_only_counted_leave_room_for_one_that_samples() {
    pmusim run --profile - "$here/counts-then-samples.elf" >out
    expect_in out 'instructions in user mode: 100 samples, 0 lost'
}

test_progress_shows_only_on_a_terminal() {
    timeout -s INT 3 pmusim run "$here/report_endless.elf" 2>err &
    script -qec "timeout --foreground -s INT 3 pmusim run $here/report_endless.elf" /dev/null >terminal || true
    wait $! || true
    expect_in terminal 'million instructions'
    expect_lines err 'pmusim: interrupted at *'
}

test_bad_usage() {
    cp "$here/report_shapes.elf" guest.txt
    expect_refusal "--profile: 'a.svg' names no format; *" run --profile a.svg guest.txt
    expect_refusal 'guest.txt: is an input of this run; give --profile another file' run --profile guest.txt guest.txt
    expect_refusal 'absent/a.html: cannot write: *' run --profile absent/a.html guest.txt
    expect_refusal "--profile-events: there is no event 'miss'; *" run --profile - --profile-events miss guest.txt
    expect_refusal '*need --profile FILE' run --profile-events loads guest.txt
    expect_refusal 'absent: cannot open: *' sweep absent
}

run_cases
