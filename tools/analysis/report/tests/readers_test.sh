#!/usr/bin/env bash
# Other people's programs read the profiles.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../dev/testing/end_to_end.sh"
hash callgrind_annotate go || skip 'it needs the packages valgrind and golang-go'

pitfalls=$build/guest-tests/demo/x86/pitfalls.elf

test_real_tools_read_the_files() {
    pmusim run --stats stats.json --profile run.callgrind --profile run.pprof --profile run.json "$pitfalls" >out
    local total
    total=$(jq .events.instructions stats.json)
    callgrind_annotate --auto=no --inclusive=yes run.callgrind | tr -d , >annotated
    expect_in annotated "$total (100.0%)" ':parse_and_print'
    grep -q '^1440000 .*:parse ' annotated
    go tool pprof -top -nodefraction=0 run.pprof >top
    expect_in top "100% of $total total" 'Type: instructions'
    grep -qE '^ *1440000 .* parse$' top
    go tool pprof -top -sample_index=calls run.pprof >top
    expect_in top "of $(jq .events.calls stats.json) total"
    expect_json run.json '[.traceEvents[] | select(.ph == "i")] | length == 2000'
    expect_json run.json '[.traceEvents[] | select(.ph == "X" and (.name | startswith("PMU interrupt")))] | length == 2000'
    expect_json run.json '[.traceEvents[] | select(.ph == "C") | .name] | index("counter 0") != null'
    expect_json run.json '[.traceEvents[] | select(.name == "parse") | .dur] | add | . > 1300 and . < 1600'
}

calls=$build/tools/analysis/report/x86/report_calls.elf

test_callgrind_counts_tail_calls_and_recursion_once() {
    local engine
    for engine in fast step; do
        pmusim run --engine $engine --profile run.callgrind "$calls"
        callgrind_annotate --auto=no --inclusive=yes --threshold=100 --tree=calling --show=instructions run.callgrind >annotated
        expect_in annotated ':looper (100x)' ':jumper (100x)' ':recurse(int) (9x)'
        grep -qE '^ *39 .* \* .*:recurse\(int\)' annotated
    done
}

test_pprof_has_lines_instructions_and_demangled_names() {
    local engine
    for engine in fast step; do
        pmusim run --engine $engine --profile run.pprof "$calls"
        go tool pprof -top run.pprof >top
        grep -qE '^ *39 .* recurse\(int\)$' top
        go tool pprof -list looper run.pprof >list
        grep -qE '^ *300 +300 .*jnz looper' list
        grep -qE '^ *100 +100 .*ret' list
        go tool pprof -disasm recurse run.pprof >code
        grep -qE '^ *10 +10 .*DECL' code
    done
}

run_cases
