#!/usr/bin/env bash
# Usage: replay_test.sh BUILD_DIRECTORY
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$here/../../dev/testing/end_to_end.sh"
replay=$build/guest-tests/replay

test_a_trace_needs_no_other_file() {
    cp "$replay/x86/echo.elf" 'my guest.elf'
    echo notes >notes
    expect_status 7 pmusim run --record t --stats recorded --initrd 'notes x' 'my guest.elf' <<<'hello~'
    mv out expected
    rm 'my guest.elf' notes
    expect_status 7 pmusim replay t --engine step --verify --lint --stats replayed
    cmp out expected
    cmp recorded replayed
    expect_in err 'verify: passed'
}

test_both_engines_write_the_same_bytes() {
    for guest in "$replay"/*/{rounds,spaces}.elf; do
        expect_status 0 pmusim run --skid 0..9 --timing detailed --record fast "$guest"
        expect_status 0 pmusim run --skid 0..9 --timing detailed --record step --engine step "$guest"
        cmp fast step
    done
}

type_slowly() {
    for key in a b '~'; do
        sleep 0.1
        printf %s "$key"
    done
}

test_typing_on_a_terminal_replays() {
    for guest in "$replay"/*/echo.elf; do
        expect_status 7 script -qec "pmusim run --record t $guest" /dev/null < <(type_slowly)
        polls=$(grep -o 'polls=[0-9]*' out)
        ((${polls#*=} > 100))
        expect_status 7 pmusim replay --engine step t
        expect_lines out ready 'ab~' "$polls"
    done
}

test_every_ending_replays() {
    guests halt spin triple_fault exit_256
    for case in '126 halt' '126 triple_fault' '124 spin' '1 exit_256'; do
        expect_status "${case% *}" pmusim run --max-insns 5000 --record t "${case#* }.elf"
        mv err expected
        expect_status "${case% *}" pmusim replay --engine step t
        cmp err expected
        expect_status 0 pmusim test t
    done
    expect_status 130 interrupt run --record t spin.elf
    expect_status 124 pmusim replay t
    expect_in err 'the recorded run was interrupted'
}

test_a_killed_recorder_leaves_a_trace_and_the_older_file() {
    guests spin
    echo older >t
    pmusim run --record t spin.elf >/dev/null &
    until pmusim trace info t 2>/dev/null | grep -q '[0-9][0-9] checkpoint'; do
        sleep 0.05
    done
    kill -KILL $!
    wait $! || true
    expect_status 124 pmusim replay t
    expect_in err 'cut short' 'last whole chunk'
    expect_lines t.older-* older
}

test_a_full_disk_keeps_the_older_file() {
    echo older >t
    (
        ulimit -f 4
        expect_status 125 pmusim run --record t "$replay/x86/rounds.elf"
    )
    expect_in err 't: cannot write: File too large; the older file is kept'
    expect_lines t older
    [[ $(echo t*) == t ]]
    expect_status 125 pmusim run --record /dev/full "$replay/x86/rounds.elf"
    expect_in err 'No space left on device'
}

# record_spin starts a run that records to t, and returns once it has moved any other t aside.
record_spin() {
    local before
    before=$(stat -c %i t)
    "$build/pmusim" run --record t spin.elf >/dev/null 2>&1 &
    until [[ -s t && $(stat -c %i t) != "$before" ]]; do
        sleep 0.02
    done 2>/dev/null
}

# fail_recording PID makes the rest of that run's trace unwritable, and ends the run.
fail_recording() {
    prlimit --pid "$1" --fsize=1
    kill "$1" 2>/dev/null || true
    expect_status 125 wait "$1"
}

test_a_failed_recording_leaves_the_trace_that_another_run_finished() {
    guests hello spin
    echo older >t
    record_spin
    pmusim run --record t hello.elf >/dev/null
    fail_recording $!
    expect_status 0 pmusim replay t
    [[ $(echo t*) == t ]]
}

test_the_older_file_comes_back_only_if_both_recordings_fail() {
    local first
    guests spin
    echo older >t
    record_spin
    first=$!
    record_spin
    fail_recording $first
    expect_lines t.older-* older
    fail_recording $!
    expect_lines t older
    [[ $(echo t*) == t ]]
}

patch() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_bad_files_are_refused() {
    guests hello
    expect_refusal 'hello.elf: is not a trace*' replay hello.elf
    expect_refusal 'hello.elf: is an input of this run*' run --record hello.elf hello.elf
    expect_status 0 pmusim run --record t hello.elf
    expect_refusal "t: is a trace; use 'pmusim replay'" run t
    expect_refusal 't: is an input of this run*' replay t --stats t
    cp t newer
    patch newer 8 '\x03'
    expect_refusal 'newer: has format 3, and this pmusim reads up to format 2*' replay newer
    patch t 200 'damage'
    expect_refusal 't: is corrupt in the chunk at byte 12: *' replay t
    expect_refusal 't: is corrupt*' trace info t
}

test_traces_of_format_1_open_and_replay() {
    expect_status 0 pmusim trace info "$here/format-1/rounds.trace"
    expect_in out '--machine p6' '--skid 1..4' '14 overflow records' 'the guest exited with 0'
    expect_status 7 pmusim replay "$here/format-1/echo.trace"
    expect_lines out ready 'hi~' 'polls=*'
    expect_status 0 pmusim test "$here/format-1"
    expect_in out '3 passed'
}

test_a_trace_of_format_1_dumps_and_equals_its_run_in_format_2() {
    old=$here/format-1/spaces.trace
    expect_status 0 pmusim replay --engine step --record new "$old"
    expect_status 0 pmusim trace info "$old"
    expect_in out 'format 1'
    expect_status 0 pmusim trace info new
    expect_in out 'format 2'
    expect_status 1 pmusim trace diff "$old" new
    expect_in out '- model revision 1' 'The histories are the same'
    expect_status 1 pmusim trace diff "$old" "$here/format-1/echo.trace"
    pmusim trace dump --kind all "$old" >old.dump
    pmusim trace dump --kind all new | cmp - old.dump
    pmusim trace dump --json --kind write "$old" | jq -s . >records
    expect_json records 'length > 0 and all(.cpu == 0 and (has("address_space") | not))'
}

test_a_replay_that_differs_names_the_corrections_since() {
    expect_status 123 pmusim replay "$here/corrected/inexact.trace"
    expect_in err 'revision 2: fprem and fprem1 are exact' 'revision 3: the x87'
    expect_status 1 grep -e ldrd -e 'long rep' -e INST_RETIRED err
}

test_records_have_their_address_space() {
    expect_status 0 pmusim run --record t "$replay/mips/spaces.elf"
    pmusim trace dump --json --kind write t | jq -r .address_space | uniq | tail -n 3 >spaces
    expect_lines spaces 0x1 0x2 0x1
}

test_traces_of_format_2_open_and_replay() {
    expect_status 0 pmusim trace info "$here/format-2/spaces.trace"
    expect_in out 'format 2' '--machine mips34k' 'the guest exited with 0'
    expect_status 0 pmusim replay "$here/format-2/spaces.trace"
}

test_dump_selects_and_disassembles() {
    expect_status 0 pmusim run --record t "$replay/thumb/rounds.elf"
    expect_status 0 pmusim trace dump --json --kind overflow t
    step=$(jq -s '.[0].step' out)
    expect_status 0 pmusim trace dump --json --kind instruction,overflow,trap --from $((step - 1)) --to "$step" t
    jq -r .kind out >kinds
    expect_lines kinds instruction overflow trap
    jq -s . out >all
    expect_json all '.[0].pc == .[1].pc and (.[0].text | length > 2) and (.[2].place | test("^arm_"))'
    expect_status 0 pmusim trace dump --kind output --to 100000000 t
    expect_in out "byte='s'"
    expect_refusal "--kind: 'nothing' is not*" trace dump --kind nothing t
}

test_diff_finds_the_first_difference() {
    expect_status 7 pmusim run --record a "$replay/mips/echo.elf" <<<'same x~'
    expect_status 7 pmusim run --record b "$replay/mips/echo.elf" <<<'same y~'
    expect_status 0 pmusim trace diff a a
    expect_status 1 pmusim trace diff a b
    expect_in out "byte='x'" "byte='y'" ', in byte:'
    for seed in 1 2; do
        expect_status 0 pmusim run --append "scale=0.001 x=$seed" --record $seed "$build/guest-tests/workloads/mips/alu.elf"
    done
    expect_status 1 pmusim trace diff 1 2
    expect_in out "- --append 'scale=0.001 x=1'" "+ --append 'scale=0.001 x=2'"
}

test_a_failed_test_leaves_a_command_that_replays_it() {
    guests exit_7 hello
    mv exit_7.elf "it's.elf"
    expect_status 1 pmusim test --verify .
    command=$(sed -n 's/.*to replay it: //p' out)
    [[ $command == 'pmusim replay --verify '* && $(echo .pmusim-traces/*) == ".pmusim-traces/it's.elf.trace" ]]
    expect_status 7 bash -c "$command"
}

run_cases
