#!/usr/bin/env bash
# pmusim test: finding tests, running them and reporting on them.
set -euo pipefail
# shellcheck source=tools/test/tests/common.sh
source "$(dirname "$0")/common.sh"

# expect_xml XPATH VALUE, in junit.xml.
expect_xml() {
    xmllint --xpath "string($1)" junit.xml >value
    expect_lines value "$2"
}

test_guests_and_test_files_are_found_once_each() {
    guests hello exit_7
    mkdir -p 'a b/deep' .hidden
    cp hello.elf 'a b/deep/no-suffix'
    cp exit_7.elf .hidden
    cp "$BASH" host-program
    ln -s .. 'a b/loop'
    echo notes >notes.json
    echo '{"guest": "../exit_7.elf", "exit": 7}' >'a b/seven.test.json'
    expect_report 0 . hello.elf
    expect_lines out 'pass   ./a b/deep/no-suffix' 'pass   ./a b/seven.test.json' \
        'pass   ./hello.elf' '3 tests: 3 passed'
}

test_finding_nothing_is_an_error() {
    mkdir empty
    expect_report 1 empty
    expect_lines err 'pmusim: no tests found in empty*'
    guests hello
    expect_refusal 'missing: No such file*' test hello.elf missing
}

test_bad_usage_runs_nothing() {
    guests hello
    expect_refusal 'no path given*' test
    expect_refusal '--jobs: *' test -j 0 .
    expect_refusal '--timeout: *' test --timeout nan .
    expect_refusal '--engine: *fast, step' test --engine slow .
    expect_refusal 'no/junit.xml: cannot write*' test --junit no/junit.xml .
    expect_refusal "--junit: 'hello.elf' is named like a test*" test --junit hello.elf .
    for shard in 0/2 3/2 1 1/ /2 1/0; do
        expect_refusal "--shard: '$shard' is not*" test --shard $shard .
    done
}

test_guests_that_go_wrong_do_not_stop_the_others() {
    guests exit_7 halt hello spin triple_fault
    head -c 60 hello.elf >cut.elf
    ln -s nowhere gone.elf
    expect_report 1 -j 3 --max-insns 100000 --junit junit.xml .
    expect_in out 'cut.elf: truncated' 'gone.elf: cannot open' 'expected 0, found 7' \
        'nothing can wake it' 'pass   ./hello.elf' 'found 124 (the limit' 'triple fault: #UD' \
        '7 tests: 1 passed, 6 failed'
    expect_xml /testsuites/@failures 6
    mv out parallel
    expect_report 1 -j 1 --max-insns 100000 .
    cmp out parallel
}

test_each_test_has_a_time_limit() {
    guests hello spin
    echo '{"timeout": 0.2, "exit": 143}' >spin.test.json
    expect_report 1 --max-insns 1000000000000000 .
    expect_in out 'timed out after 0.2 s' 'pass   ./hello.elf'
    rm spin.test.json
    expect_report 1 --max-insns 1000000000000000 --timeout 0.1 spin.elf
    expect_in out 'timed out after 0.1 s'
}

test_tests_run_side_by_side() {
    guests hello spin
    mv hello.elf z.elf

    # The second can write its baseline only while the first still runs.
    pmusim test -j 2 --update --max-insns 1000000000000000 . >out &
    while [[ ! -f z.test.json ]] && kill -0 $!; do
        sleep 0.02
    done
    kill $!
    wait $! || true
    expect_in out 'FAIL   ./spin.elf' '       interrupted' 'update ./z.elf'
}

test_ctrl_c_ends_the_runs_and_still_reports() {
    guests hello spin
    cp hello.elf z.elf
    expect_status 130 interrupt test -j 1 --max-insns 1000000000000000 --junit junit.xml .
    expect_in out 'pass   ./hello.elf' 'ERROR  ./z.elf'
    expect_xml 'count(//testsuite)' 3
}

test_tap_lines_are_single_checks() {
    printing tap '1..5\r\nok 1\nokay\nnot ok 2 - bad\n# why\nok 3 # SKIP\nnot ok 4 # todo\nok\n'
    expect_report 1 --junit junit.xml tap.test.json
    expect_lines out 'FAIL   tap.test.json (5 checks, 1 failed, 2 skipped)' 'not ok 2 - bad' \
        '# why' '1 test: 0 passed, 1 failed (5 checks, 1 failed, 2 skipped)'
    expect_xml 'concat(/*/@tests, " ", count(//testcase), " ", /*/@failures, " ", /*/*/@skipped)' \
        '6 6 1 2'
    expect_xml 'normalize-space(//testcase[@name="2 - bad"]/failure)' '# why'
}

test_tap_plans_are_held_to() {
    printing bail 'ok 1\nBail out! no PMU\n'
    printing short '1..3\nok 1\n'
    printing skip '1..0 # SKIP no PMU\n'
    expect_report 1 .
    expect_in out 'Bail out! no PMU' 'checks: planned 3, found 1' 'skip   ./skip.test.json' \
        '3 tests: 0 passed, 1 skipped, 2 failed'
    expect_report 0 skip.test.json
}

test_junit_is_valid_whatever_the_bytes() {
    guests every_byte
    mv every_byte.elf $'<a&"b\xff\x01>.elf'
    printf '{"\xff' >broken.test.json
    expect_report 1 --junit junit.xml .
    xmllint --noout junit.xml
    expect_xml 'concat(/*/@failures, " ", /*/@errors)' '1 1'
    xmllint --xpath 'string(//testcase[failure]/@name)' junit.xml >name
    expect_in name ']]></failure>&amp;\x5cx41 é\xef\xbf\xbf\xed\xa0\x80' '\x00\x01' '\xff\xe2\x82'
    if grep -q $'\e' out; then
        echo 'an escape character reached the terminal'
        exit 1
    fi
}

test_shards_split_the_tests_without_overlap() {
    guests hello
    for name in a b c d; do
        cp hello.elf $name.elf
    done
    for shard in 1 2 3; do
        pmusim test --shard $shard/3 . | grep ^pass
    done >all
    expect_lines all '*/a.elf' '*/d.elf' '*/b.elf' '*/hello.elf' '*/c.elf'
    expect_report 0 --shard 6/6 .
    expect_lines out '0 tests: 0 passed'
}

test_checks_on_the_command_line_reach_every_run() {
    cp "$build/sim/lint/x86/lint_masked_lvtpc.elf" masked.elf
    expect_report 0 -m p6 --lint masked.elf
    expect_report 1 -m p6 --lint --strict masked.elf
    expect_in out 'found 123 (a check failed)' 'lint: overflow of counter 0 lost'

    cp "$build/guest-tests/verify/x86/profiled.elf" .
    echo '{"machine": "p6", "options": ["--append", "fault=wrong-pc"]}' >profiled.test.json
    expect_report 0 profiled.elf
    expect_report 1 --verify --engine step profiled.elf
    expect_in out 'verify: FAILED'
}

test_junit_root_has_only_the_attributes_that_jenkins_allows() {
    printing skip '1..0 # SKIP no PMU\n'
    expect_report 0 --junit junit.xml skip.test.json
    expect_xml 'count(/*/@name | /*/@tests | /*/@failures | /*/@errors | /*/@time)' 5
    expect_xml 'count(/*/@*)' 5
    expect_xml 'sum(//testsuite/@skipped)' 1
}

# expect_tap_failure TEXT REASON
expect_tap_failure() {
    printing tap "$1"
    expect_report 1 tap.test.json
    expect_in out "$2"
}

test_only_a_whole_word_after_the_first_hash_excuses_a_check() {
    expect_tap_failure '1..1\nnot ok 1 - counts #todos\n' '1 check, 1 failed'
    expect_tap_failure '1..1\nnot ok 1 - #3 # TODO\n' '1 check, 1 failed'
    expect_tap_failure '1..1\nnot ok 1 - \\# TODO\n' '1 check, 1 failed'
    expect_tap_failure '1..1\nnot ok 1 # SKIP\n' '1 check, 1 failed'
    printing tap 'not ok 1 \\#3 #ToDo: later\nnot ok 2 \\\\# TODO\nok 3 #skips\nok, done\n'
    expect_report 0 tap.test.json
    expect_in out '3 checks, 2 skipped'
}

test_tap_that_prove_fails_does_not_pass() {
    expect_tap_failure '1..2\nok 1\nok 1\n' 'expected number 2, found 1'
    expect_tap_failure '1..2\nok 1\nok 7\n' 'expected number 2, found 7'
    expect_tap_failure 'ok 0\n' 'expected number 1, found 0'
    expect_tap_failure '1..1\nok 1\n    Bail out! no PMU\n' 'Bail out! no PMU'
    expect_tap_failure '1..1\nok 1\n1..1\nok 2\n' 'more than one plan'
    expect_tap_failure 'ok 1\n1..2\nok 2\n' 'the plan must come before all checks or after'
    expect_tap_failure 'not ok: no PMU\n' '1 check, 1 failed'
}

test_suffixes_count_in_any_case() {
    guests hello
    mkdir d
    cp hello.elf d/h.elf
    echo '{"exit": 3}' >d/h.Test.JSON
    for path in d d/h.elf d/h.Test.JSON; do
        expect_report 1 $path
        expect_in out 'FAIL   d/h.Test.JSON' 'expected 3, found 0' '1 test: 0 passed, 1 failed'
    done
    mv d/h.elf d/h.ELF
    expect_report 0 --update d/h.ELF
    expect_in out 'update d/h.Test.JSON' '1 test: '
    rm d/h.Test.JSON
    echo '{"guest": "h.ELF", "exit": 3}' >d/h.ELF.test.json
    expect_report 1 d/h.ELF
    expect_in out 'expected 3, found 0'
    expect_refusal "--junit: 'h.TEST.json' is named like a test*" test --junit h.TEST.json d
}

test_lost_output_is_reported_with_its_cause() {
    guests hello
    local status=0
    pmusim test --junit junit.xml hello.elf >&- 2>err || status=$?
    ((status == 125))
    expect_lines err 'pmusim: standard output: cannot write: Bad file descriptor'
    expect_xml /testsuites/@tests 1
    pmusim test --junit junit.xml hello.elf >/dev/full 2>err || true
    expect_lines err 'pmusim: standard output: cannot write: No space left on device'
}

run_cases
