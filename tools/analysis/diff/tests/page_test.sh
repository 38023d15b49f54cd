#!/usr/bin/env bash
# The page of pmusim diff, in a browser.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../dev/testing/end_to_end.sh"
# shellcheck source=tools/dev/testing/browser.sh
source "$(dirname "$0")/../../../dev/testing/browser.sh"
if ! hash chromium chromedriver || ! chromedriver --version >/dev/null; then
    skip 'there is no browser; install the packages chromium and chromium-driver'
fi

expect_frames() {
    evaluate "[...document.querySelectorAll('#flame button')].map(each => each.title)" | jq -r '.[]' >titles
    expect_lines titles "$@"
}

test_the_flame_graph_has_each_change_and_zooms() {
    local side
    for side in old new; do
        pmusim run --profile $side.callgrind --profile $side.pprof "$build/tools/analysis/diff/x86/work-$side.elf"
    done
    pmusim diff old.callgrind new.pprof -o page.html
    start_browser light
    open_page page.html
    expect_frames 'all: from 5,014 to 5,104 (+90, *' '_start: from 5,003 to 5,103 *' \
        'parse: from 4,300 to 4,400 (+100, +1.99% of the total)' 'print: from 300 to 300 (0, *'
    click '//button[.="parse"]'
    expect_frames 'all: *' '_start: *' 'parse: *'
    evaluate "document.querySelector('tr.line').textContent" >line
    expect_lines line '0100+100+1.99%work.c:41'
}

run_cases
