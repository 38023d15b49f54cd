#!/usr/bin/env bash
# The HTML report, in a browser.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../dev/testing/end_to_end.sh"
# shellcheck source=tools/dev/testing/browser.sh
source "$(dirname "$0")/../../../dev/testing/browser.sh"
if ! hash chromium chromedriver || ! chromedriver --version >/dev/null; then
    skip 'there is no browser; install the packages chromium and chromium-driver'
fi

readonly ODD='</script><img src=x onerror=document.title=1>;&'

# expect_texts SELECTOR TEXT...
expect_texts() {
    evaluate "[...document.querySelectorAll(\`$1\`)].map(each => each.textContent)" | jq -r '.[]' >texts
    expect_lines texts "${@:2}"
}

test_zoom_search_and_sort() {
    pmusim run --lint --profile page.html "$build/tools/analysis/report/x86/report_shapes.elf"
    if grep -E '(src|href)="|url\(|https?:' page.html; then exit 1; fi
    open_page page.html
    local names='#functions td:first-child'
    expect_texts "$names" leaf "$ODD" outer tail_callee tail_caller shapes
    expect_texts .frame all shapes "$ODD" outer leaf tail_callee tail_caller
    expect_texts img
    expect_texts title 'report_shapes.elf on penryn'
    expect_texts '#findings-text' 'Nothing was found.'

    click '//div[text()="outer"]'
    expect_texts .frame shapes all outer leaf tail_callee tail_caller
    [[ $(evaluate 'document.querySelectorAll(".frame")[2].style.width') == 100% ]]
    # shellcheck disable=SC2016 # it is assembly
    expect_texts '#listing td:nth-child(2)' 'movl $0xa, %ebx' 'calll *' 'calll *' 'decl %ebx' 'jne *' 'jmp *'
    expect_texts '#listing td:nth-child(4)' 1 10 10 10 10 1
    click '//div[text()="all"]'

    click '//button[text()="Function"]'
    expect_texts "$names" "$ODD" leaf outer shapes tail_callee tail_caller
    click '//button[text()="With callees"]'
    expect_texts "$names" shapes outer leaf "$ODD" tail_callee tail_caller

    type_in '//input' TAIL
    expect_texts .match tail_callee tail_caller
    expect_texts "$names" tail_callee tail_caller
    expect_texts '#matches' '3.53% match' # 50 of 1,416
    click '//option[text()="returns"]'
    expect_texts '#functions td:nth-child(3)' 10 0
}

test_sampled_beside_true() {
    pmusim run --append case=skid --skid 10 --verify --profile page.html "$build/guest-tests/demo/x86/pitfalls.elf" >out 2>err
    open_page page.html
    expect_texts '.figures b' 100.00% '1,4??' 0 '*%'
    expect_texts '#samplings tr:first-child td' copy '1,4??' 100.00% 0.00% +100.00 ''
    expect_texts '#timeline div:nth-of-type(-n + 4), #timeline div:last-of-type' functions interrupts overflows 'instructions per*' 'counter 0*'
    [[ $(evaluate 'document.getElementById("findings-text").textContent') == "$(<err)" ]]
}

run_cases
