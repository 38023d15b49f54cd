#!/usr/bin/env bash
# Usage: html_linux_test.sh BUILD_DIRECTORY chromium|firefox
#
# The HTML report of a Linux command that has several processes and libraries.
set -euo pipefail
# shellcheck source=tools/analysis/report/tests/page_checks.sh
source "$(dirname "$0")/page_checks.sh"

test_filters_by_process_and_library() {
    pmusim exec --profile page.html --profile table.txt --stats stats.json sh -c 'seq 5000 | sort -r | cksum' >out
    start_browser light
    open_page page.html
    expect_total "$(jq .events.instructions stats.json)"
    choose process "$(jq '.processes[] | select(.name == "sort").pid' stats.json)"
    expect_total "$(jq '.processes[] | select(.name == "sort").events.instructions' stats.json)"
    choose process ''
    choose library '[kernel]'
    expect_total "$(jq .levels.kernel.instructions stats.json)"
    choose library "$(evaluate '[...document.querySelectorAll("#library option")].find(each => each.text == "libc.so.6").value')"
    expect_texts '#functions tr:first-child td:nth-child(2)' libc.so.6
}

run_cases
