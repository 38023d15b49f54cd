#!/usr/bin/env bash
# pmusim report
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../dev/testing/end_to_end.sh"

# The clock wraps after the second row.
write_rows() {
    cat >clean.csv <<'END'
# measure time 1 msec, real cpu-cores 1 [0] cpu_ofs 0 vpes 2
0;C0;T0;S0x00000060;0xFFFFFF00;0x00000010;0x00000001;CODE;0x80001004;send+0x4/0x40 [net];0x80002000;main+0x0/0x10;a;b;7
0;C0;T0;S0x00000060;0xFFFFFFF0;0x00000030;0x00000002;BIRQ;0x80003000;tick+0x0/0x20;0x80002000;main+0x0/0x10;a;b;5;
1;C0;T1;S0x00000060;0xFFFFFFEE;0x00000000;0x00000000;CDTR;0x00400010;;0x80002004;main+0x4/0x10;app;9;0x80004008;start+0x8/0x10;0x00000000;0x0
0;C0;T0;S0x00000060;0x00000010;0x00000035;0x00000002;EIRQ;0x80003000;tick+0x0/0x20;0x80002000;main+0x0/0x10;a;b;5;
0;C0;T0;S0x00000060;0x00000100;0x00000040;0x00000004;CODE;0x80001008;send+0x8/0x40 [net];0x80002000;main+0x0/0x10;a;b;7
END
}

test_samples_times_and_counters() {
    write_rows
    pmusim report clean.csv -o paths.folded -o run.callgrind -o run.json -o run.html
    expect_lines paths.folded '\[task a,b\];send \[net\] 2' '\[task app\];start;main;0x00400010 1'
    expect_in run.callgrind 'events: samples clocks counter_0 counter_1' 'summary: 3 512 48 3'
    expect_json run.json '.traceEvents[] | select(.name == "tick") | .ts == 468.75 and .dur == 62.5'
    pmusim report - <clean.csv >out
    expect_in out '2   66.67%   66.67%  send [net]'
}

test_noise_changes_nothing() {
    write_rows
    pmusim report clean.csv -o clean.json -o clean.callgrind
    mkdir noisy
    {
        printf '\xef\xbb\xbf# cat /proc/avm/profile/csv\r\n\r\n'
        sed 's/^/\x1b[0m[12:00:01] /; s/$/ \r\n\n[ 17.5] eth0: link up; 100 Mbit\x00\xff\r/' clean.csv
        printf '# '
    } >noisy/clean.csv
    pmusim report noisy/clean.csv -o noisy.json -o noisy.callgrind
    cmp clean.json noisy.json
    cmp clean.callgrind noisy.callgrind
}

test_any_line_end_will_do() {
    write_rows
    pmusim report - -o clean.callgrind <clean.csv
    local end
    for end in '\r' '\r\n' '\r\r\n' '\n\r'; do
        awk -v ORS="$end" 1 clean.csv | pmusim report - -o other.callgrind
        cmp clean.callgrind other.callgrind
        sed '3s/BIRQ/TEXT/' clean.csv | awk -v ORS="$end" 1 >type.csv
        expect_refusal 'type.csv:3: bad row: *' report type.csv
    done
}

test_captures_are_kept_apart() {
    write_rows
    cat clean.csv clean.csv >two.csv
    pmusim report two.csv -o paths.folded -o run.json -o run.callgrind
    expect_in paths.folded '[task a,b] [capture 1];send [net] [capture 1] 2' '[task a,b] [capture 2];send [net] [capture 2] 2'
    expect_in run.callgrind 'summary: 6 1024 96 6'
    expect_in run.json '"CPU 0 [capture 1]"' '"CPU 0 [capture 2]"'
    expect_json run.json '[.traceEvents[] | select(.name | startswith("tick")) | .ts, .dur] == [468.75, 62.5, 1468.75, 62.5]'
}

test_a_bad_row_is_named_by_its_line() {
    write_rows
    sed '3s/BIRQ.*/BIRQ;0x8/' clean.csv >cut.csv
    sed '5s/0x00000010/0x0000z010/' clean.csv >time.csv
    sed '2s/CODE/TEXT/' clean.csv >type.csv
    expect_refusal 'cut.csv:3: bad row: it has 9 fields, and a row has 14' report cut.csv
    expect_refusal "time.csv:5: bad row: its time is '0x0000z010', *" report time.csv
    expect_refusal "type.csv:2: bad row: its type 'TEXT' is none of *" report type.csv
    echo '0;C0;T0' >short.csv
    expect_refusal 'short.csv:1: bad row: it has 3 fields, *' report short.csv
    expect_refusal '/dev/null: has no rows; *' report /dev/null
    expect_refusal '.: cannot read: Is a directory' report .
}

test_the_projects_own_router() {
    printf 'echo all > action\nmsleep 30\ncat csv\nexit\n' >input
    pmusim run "$build/guest-tests/profilers/avm/mips/router.elf" <input >log
    pmusim report log >out
    expect_in out "$(grep -c ';CODE;' log)                    in all" port_wait
}

run_cases
