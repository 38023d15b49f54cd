#!/usr/bin/env bash
# pmusim test: the format of test files, their baselines and --update.
set -euo pipefail
# shellcheck source=tools/test/tests/common.sh
source "$(dirname "$0")/common.sh"

# expect_error PATTERN LINE... wants the file of those lines to be in error, with that message.
expect_error() {
    printf '%s\n' "${@:2}" >hello.test.json
    expect_report 1 hello.test.json
    expect_lines out 'ERROR  hello.test.json' "hello.test.json:$1" '1 test: 0 passed, 1 in error'
}

test_files_of_format_1_pass_and_need_no_update() {
    local samples
    samples=$(dirname "$0")/format-1
    guests echo hello
    cp "$samples"/* .
    expect_report 0 --update .
    expect_lines out 'pass   ./every-key.test.json' 'pass   ./hello.test.json' '2 tests: 2 passed'
    cmp every-key.test.json "$samples/every-key.test.json"
}

test_a_mistake_is_named_with_its_file_and_line() {
    guests hello
    expect_error '3: unknown key "exti"; the keys are: *exit*' \
        '{"description": "\"exti\": {",' '' '"exti": 0}'
    expect_error '3: unknown key "tolerence"*tolerance' \
        '{"counts": {"loads": {"value": 1, "tolerance": 1},' '"cycles": {"value": 1,' '"tolerence": 1}}}'
    expect_error '2: unknown count "instrucions"*instructions*' '{"counts": {' '"instrucions": 1}}'
    expect_error '1: unknown count "pmu"*' '{"counts": {"pmu": 1}}'
    expect_error '2: "exit" must be *0 to 255' '{' '"exit": "0"}'
    expect_error '1: "options" must be an array of strings' '{"options": ["--seed", 1]}'
    expect_error '1: "loads" must be a whole number*' '{"counts": {"loads": 1.5}}'
    expect_error '2: "tolerance" must be *' '{"output": {"value": "",' '"tolerance": "5"}}'
    expect_error "1: unknown machine 'p7'*p6*" '{"machine": "p7"}'
    expect_error '2: *reads format 1 only*' '{"new": 1,' '"format": 2}'
    expect_error '2: not valid JSON: duplicate*' '{"exit": 0,' '"exit": 1}'
    expect_error '2: not valid JSON*' '{"exit": 0,' '}'
    expect_error '1: *one JSON object*' '[]'
}

test_options_cannot_pass_a_test_that_never_ran() {
    guests hello
    echo '{"options": ["--help"]}' >hello.test.json
    expect_report 1 .
    echo '{"options": ["--verfy"]}' >hello.test.json
    expect_report 1 .
    expect_in out "unknown option '--verfy'"
}

test_counts_are_held_to_their_tolerance() {
    guests hello
    echo '{"counts": {"instructions": 2013, "branches": {"value": 1002, "tolerance": 1},
           "cycles": {"value": 2000, "tolerance": "0.5%"}, "loads": null}}' >hello.test.json
    expect_report 1 hello.elf
    expect_lines out 'FAIL   hello.test.json' 'instructions: expected 2,013, found 2,012 (-1)' \
        'branches: expected 1,002 within 1, found 1,000 (-2)' \
        'cycles: expected 2,000 within 0.5%, found 2,012 (+12)' 'loads: no baseline yet, found 0' \
        '| hi' '1 test: 0 passed, 1 failed'
}

test_output_that_differs_gets_a_diff() {
    printing a '1\n2\n3\nnew\n4\n5\n6\n7\n8\n9\nten' \
        '"output": ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]'
    expect_report 1 a.test.json
    expect_lines out 'FAIL*' 'output differs*' '@@ line 2 @@' ' 2' ' 3' '+new' ' 4' ' 5' \
        '@@ line 9 @@' ' 8' ' 9' '-10' '+ten' '+? no newline at the end' '1 test*'
}

test_a_long_diff_is_cut_short() {
    printing a "$(seq -s '\n' 1000)" "\"output\": \"$(seq -s '\n' 1 2 1000)\""
    expect_report 1 a.test.json
    expect_in out '... and more from line'
    (($(wc -l <out) < 80))
}

test_a_one_sided_tolerance_limits_only_growth() {
    guests hello
    echo '{"counts": {"instructions": {"value": 4024, "tolerance": "+1%"}, "branches": {"value": 999, "tolerance": "+1"}}}' >hello.test.json
    expect_report 0 .
    expect_in out 'instructions: improved from 4,024 to 2,012 (-50.00%); --update keeps that'
    expect_report 0 --update .
    expect_json hello.test.json '[.counts[].value] == [2012, 999]'
    sed -i 's/999/998/' hello.test.json
    expect_report 1 .
    expect_in out 'branches: expected 998 within +1, found 1,000 (+2)'
}

test_a_count_may_be_of_any_event() {
    guests hello
    echo '{"counts": {"levels.kernel.conditional_branches": 1000, "multiplies": 0}}' >hello.test.json
    expect_report 0 .
}

test_input_can_come_from_a_file() {
    mkdir tests
    (cd tests && guests echo)
    echo '{"input": {"file": "typed"}, "output_contains": "from a file"}' >tests/echo.test.json
    expect_report 1 tests
    expect_in out 'echo.test.json:1: tests/typed: No such file or directory'
    echo 'from a file~' >tests/typed
    expect_report 0 tests
}

test_only_numbers_in_the_output_have_a_tolerance() {
    local expected='"output": {"value": "cpu1 9.5 s", "tolerance": 0.6}'
    printing near 'cpu1 10.1 s' "$expected"
    printing far 'cpu1 10.2 s' "$expected"
    printing word 'cpu1.1 9.5 s' "$expected"
    printing lacking 'abc' '"output_contains": ["b", "d"]'
    expect_report 1 .
    expect_in out 'pass   ./near' '"d" was not printed' '4 tests: 1 passed, 3 failed'
}

test_update_gives_a_guest_its_first_baselines() {
    guests hello
    expect_report 0 --update hello.elf
    expect_lines out 'update hello.elf' '*hello.test.json' '1 test: 0 passed, 1 updated'
    expect_json hello.test.json '.format == 1 and .guest == "hello.elf" and .output == ["hi"]'
    expect_json hello.test.json '.counts.instructions == 2012'
    expect_report 0 --update hello.elf
    expect_lines out 'pass   hello.test.json' '1 test: 1 passed'
}

test_update_changes_nothing_but_the_values_that_differ() {
    guests hello
    file() {
        printf '\xef\xbb\xbf{\r\n\t"counts" : {"cycles":{"tolerance":0.10, "value":%s},\r\n' "$1"
        printf '\t\t"branches": {"value": 1001, "tolerance": "1%%"}, "\\u006coads": %s},\r\n' "$2"
        printf '\t"description": "caf\\u00e9 \xc3\xa9",\r\n\t"output": %b\r\n}' "$3"
    }
    mkdir real
    file 5 null '["old"]' >real/file
    chmod 640 real/file
    ln -s real/file hello.test.json
    expect_report 0 --update hello.test.json
    file 2012 0 '[\r\n\t  "hi"\r\n\t]' | cmp - real/file
    [[ -L hello.test.json && $(stat -c %a real/file) == 640 ]]
    expect_report 0 hello.test.json
}

test_update_fills_in_what_a_file_leaves_open() {
    guests exit_7 hello
    echo '{}' >exit_7.test.json
    echo '{"counts": {}, "output": {"tolerance": "1%"}}' >hello.test.json
    expect_report 0 --update .
    expect_json exit_7.test.json '.exit == 7 and .output == [] and .counts.instructions == 2'
    expect_json hello.test.json '.counts.branches == 1000'
    expect_json hello.test.json '.output == {tolerance: "1%", value: ["hi"]}'
    expect_report 0 .
}

test_a_baseline_holds_any_bytes() {
    guests every_byte
    echo '{"tap": false}' >every_byte.test.json
    expect_report 0 --update .
    expect_report 0 .
    sed -i 's/xfe/xfd/' every_byte.test.json
    expect_report 1 .
}

test_update_never_hides_a_failure() {
    guests exit_7 hello spin triple_fault
    printing tap 'not ok 1\n' '"output": []'
    echo '{"exit": 0, "counts": {"cycles": 1}}' | tee spin.test.json >triple_fault.test.json
    echo '{"counts": {"cycles": 1, "typo": 1}}' >typo.test.json
    cp hello.elf typo.elf
    echo '{"guest": "spin.elf"}' >hello.test.json
    cksum ./* >.before
    expect_report 1 --update --max-insns 100000 .
    expect_in out "hello.test.json: exists and is not this guest's test" \
        '7 tests: 0 passed, 5 failed, 2 in error'
    rm out err
    cksum ./* | cmp - .before
}

run_cases
