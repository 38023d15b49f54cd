#!/usr/bin/env bash
# pmusim diff, on two builds of work.S and on files written by hand.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../dev/testing/end_to_end.sh"

here=$build/tools/analysis/diff/x86

run_both() {
    local side
    for side in old new; do
        pmusim run --stats $side.json --profile $side.callgrind --profile $side.pprof "$here/work-$side.elf"
    done
}

test_a_new_line_is_named_although_the_lines_after_it_have_moved() {
    run_both
    local pair
    for pair in 'callgrind callgrind' 'pprof pprof' 'callgrind pprof'; do
        pmusim diff "old.${pair% *}" "new.${pair#* }" -o - -o diff.json >out
        head -n 9 out >top
        expect_lines top 'instructions: from 5,014 to 5,104 (+90, +1.79%)' '' \
            '  old    new  change  of total  function' \
            '4,300  4,400    +100    +1.99%  parse in work-new.elf' \
            '    0    100    +100    +1.99%    work.c:41' \
            '   10      0     -10    -0.20%  *' '*' '*' '*'
        expect_json diff.json '.functions[0].lines | length == 1 and .[0].line == 41 and .[0].old_line == null'
        expect_json diff.json '.total == {old: 5014, new: 5104, change: 90} and ([.functions[].change] | add) == 90'
    done
}

test_the_limit_is_exact_and_has_one_side() {
    run_both
    local kind
    for kind in json callgrind pprof; do
        expect_status 1 pmusim diff --fail-above 1% old.$kind new.$kind
        expect_in out 'FAIL: That is above the limit of +1%.'
        expect_status 0 pmusim diff --fail-above 1.8% old.$kind new.$kind
        expect_status 1 pmusim diff --fail-above 89 old.$kind new.$kind
        expect_status 0 pmusim diff --fail-above 90 old.$kind new.$kind
        expect_status 0 pmusim diff --fail-above 0 new.$kind old.$kind
        expect_status 0 pmusim diff --fail-above 0 --event calls old.$kind new.$kind
        expect_in out 'calls: 200, as before'
    done
    expect_status 0 pmusim diff --fail-above 0 --level user old.pprof new.pprof
    expect_status 1 pmusim diff --fail-above 0 --level kernel old.json new.json
    expect_refusal 'old.callgrind: does not tell user mode from the kernel; *' diff --level user old.callgrind new.callgrind
}

test_a_run_that_was_cut_short_does_not_pass_for_an_improvement() {
    run_both
    expect_status 124 pmusim run --stats new.json --max-insns 100 "$here/work-new.elf"
    expect_status 1 pmusim diff --fail-above 1% old.json new.json
    expect_in out 'FAIL: The old run ended with exit code 0, and the new one with "limit".'
}

test_stats_are_compared_by_process_and_region() {
    # shellcheck disable=SC2016
    local stats='def part(n): {events: {instructions: (n + 1)}, levels: {user: {instructions: n}, kernel: {instructions: 1}}};
        {format: 1, exit: {reason: "guest", code: 0}, regions: {setup: part(5), loop: part($n)}} + part(100 + $n) +
        {processes: [{pid: $n, name: "cc1"} + part($n), {pid: 8, name: "cc1"} + part(60), {pid: 9, name: "ld"} + part(40)]}'
    jq -n --argjson n 10 "$stats" >old.json
    printf '\xef\xbb\xbf' >new.json
    jq -n --argjson n 32 "$stats" | sed 's/$/\r/' >>new.json
    pmusim diff --level user old.json new.json >out
    expect_lines out 'instructions in user mode: from 110 to 132 (+22, +20.00%)' '' '*process' ' 70   92     +22   +20.00%  cc1' \
        ' 40   40       0    +0.00%  all others' '' '*region' ' 10   32     +22   +20.00%  loop'
}

test_callgrinds_own_abbreviations_and_compilers_suffixes() {
    printf '%s\n' 'positions: instr line' 'events: Ir Dr' 'ob=(1) /a/libz.so.1.2' 'fl=(1) /a/z.c' 'fn=(1) f.isra.0' '0x10 7 100 1' \
        '+4 +2 50' 'cfn=(2) g' 'calls=1 0x40 20' '* * 900' 'fn=(2)' '0x40 20 900' "fn=(3) f.isra.0'2" '-0x30 -13 10' 'fn=libz.so.1.2+0x90' '0x90 0 5' >old.out
    printf '%s\r\n' 'events: Ir Dr' 'ob=/b/libz.so.1.3' 'fl=/b/z.c' 'fn=f.constprop.0' '17 110 1' '19 80' 'fn=g' '30 900' \
        'fn=libz.so.1.3+0xa0' '0 5' | gzip >new.out
    pmusim diff old.out new.out -o diff.json
    expect_json diff.json '.event == "Ir" and .functions == [{name: "f", object: "libz.so.1.3", old: 160, new: 190, change: 30,
        lines: [{file: "/b/z.c", line: 19, old_line: 9, inlined: null, old: 50, new: 80, change: 30}]}]'
}

test_names_stay_text() {
    # shellcheck disable=SC2016
    printf '%s\n' 'events: Ir' 'fn=</script>a|b `c` @d' '1 1' >old.out
    sed 's/^1 1/1 2/' old.out >new.out
    pmusim diff old.out new.out -o diff.md -o diff.html
    # shellcheck disable=SC2016
    expect_in diff.md '| `</script>a\|b \x60c\x60 @d` | 1 | 2 | +1 | +100.00% |'
    expect_in diff.html '\u003c/script>a|b'
    (($(grep -c '</script>' diff.html) == 2))
}

test_bad_input() {
    run_both
    head -n -4 new.callgrind >cut.callgrind
    head -c 200 new.pprof >cut.pprof
    gzip -dc <new.pprof | head -c -3 >inner.pprof
    printf 'events: a\nfn=f\n1 x\n' >bad.out
    : >empty
    expect_refusal 'cut.callgrind: is cut short: *' diff old.callgrind cut.callgrind
    expect_refusal 'cut.pprof: cannot read: it is damaged or cut short' diff old.pprof cut.pprof
    expect_refusal 'inner.pprof: is damaged, *' diff old.pprof inner.pprof
    expect_refusal 'bad.out:3: bad callgrind file: a count is not a number*' diff bad.out bad.out
    expect_refusal 'empty: is empty; *' diff old.json empty
    expect_refusal 'absent: cannot open: *' diff old.json absent
    expect_refusal '.: cannot read: Is a directory' diff . .
    expect_refusal 'old.json is a stats file and new.pprof is a profile; *' diff old.json new.pprof
    expect_refusal "old.json: has no event 'Ir'; choose one with --event from: instructions, *" diff --event Ir old.json new.json
    expect_refusal 'new.json: is an input; *' diff old.json new.json -o new.json
    expect_refusal "--fail-above: '0.5' is neither a percentage*" diff --fail-above 0.5 old.json new.json
    expect_refusal 'diff needs two files*' diff old.json
}

run_cases
