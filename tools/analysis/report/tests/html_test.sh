#!/usr/bin/env bash
# Usage: html_test.sh BUILD_DIRECTORY chromium|firefox
#
# The HTML report, in a browser. Its checks share one, since a browser is slow to start.
set -euo pipefail
# shellcheck source=tools/analysis/report/tests/page_checks.sh
source "$(dirname "$0")/page_checks.sh"

readonly ODD='</script><img src=x onerror=document.title=1>;&'
readonly NAMES='#functions td:first-child'
guests=$build/tools/analysis/report/x86

make_pages() {
    pmusim run --lint --profile shapes.html "$guests/report_shapes.elf"
    pmusim run --profile calls.html "$guests/report_calls.elf"
    pmusim run -m p6 --profile demo.html --profile demo.txt --stats demo.json "$build/guest-tests/demo/x86/demo.elf" >out
    pmusim run --profile two.html --profile two.txt "$guests/page-guest.elf"
}

check_names_stay_text() {
    if grep -E '(src|href)="|url\(|https?:' shapes.html; then exit 1; fi
    open_page shapes.html
    expect_texts "$NAMES" leaf "$ODD" outer tail_callee tail_caller shapes
    expect_texts img
    expect_texts title 'report_shapes.elf on penryn'
    expect_texts '#finding-list li' 'lint: found nothing'
}

check_the_numbers_are_the_terminals() {
    open_page demo.html
    expect_table_of demo.txt
    expect_texts '#sampled-0 tr:first-child td' count_primes '1,0??' "$(awk '/^ +[0-9.]+% .*count_primes/ { print $1 }' demo.txt)" '*%' '*' ''
    expect_texts '.figures div:first-child b' "$(grep -oP 'Overall error: \K[0-9.]+%' demo.txt)"
}

check_zoom_and_sort() {
    open_page shapes.html
    expect_frames all shapes "$ODD" outer leaf tail_callee tail_caller
    click '//*[@id="flame"]/*[text()="outer"]'
    expect_frames all shapes outer leaf tail_callee tail_caller
    expect_value 'document.querySelectorAll(".frame")[2].style.width' 100%
    # shellcheck disable=SC2016 # it is assembly
    expect_texts '#listing td:last-child' 'movl $0xa, %ebx' 'calll *' 'calll *' 'decl %ebx' 'jne *' 'jmp *'
    expect_texts '#listing td:first-child' 1 10 10 10 10 1
    click '//button[text()="Function"]'
    expect_texts "$NAMES" "$ODD" leaf outer shapes tail_callee tail_caller
    click '//button[text()="Total"]'
    expect_texts "$NAMES" shapes outer leaf "$ODD" tail_callee tail_caller
    expect_focus Total

    open_page demo.html sort-functions=Source
    evaluate '[...document.querySelectorAll("#functions td:nth-child(2)")].map(cell => cell.textContent)' | jq -r '.[]' >places
    LC_ALL=C sort -c -s -t : -k 1,1 -k 2,2n places
    expect_status 1 env LC_ALL=C sort -c places
}

check_callers_callees_and_inversion() {
    open_page shapes.html
    click '//*[@id="functions"]//button[text()="outer"]'
    expect_focus 'outer *'
    expect_texts '#callers td' shapes 1,112 100.00%
    expect_texts '#callees td:nth-child(-n + 2)' leaf 1,020 tail_callee 30 tail_caller 20
    click '//*[@id="inverted"]'
    click '//*[@id="flame"]/*[text()="leaf"]'
    expect_frames all leaf outer shapes
    expect_value 'document.querySelectorAll(".frame")[3].title' 'shapes*1,020 (72.03%)'

    open_page calls.html search=recurse
    click '//*[@id="functions"]//td/button'
    expect_texts '#callers td:nth-child(-n + 2)' calls 39 'recurse(int)' 35
    expect_texts '#callees td:nth-child(-n + 2)' 'recurse(int)' 35
}

check_search() {
    open_page shapes.html
    click '//*[@id="search"]'
    press T A I L ' '
    expect_frames_of .match tail_callee tail_caller
    expect_texts "$NAMES" tail_callee tail_caller
    expect_texts '#matches' '3.53% of what is shown matches.' # 50 of 1,416
    click '//*[@id="flame"]/*[text()="outer"]'
    expect_texts '#matches' '4.50% of what is shown matches.' # of 1,112
    click '//*[@id="flame"]/*[text()="leaf"]'
    expect_texts '#matches' 'Nothing that is shown matches “TAIL”.'
    open_page shapes.html 'search=(a'
    expect_texts '#matches, #functions p' 'No function matches “(a”.' 'No function matches “(a”.'
}

check_the_address_holds_the_state() {
    local loads
    loads=$(jq .events.loads demo.json | sed -E ':a;s/\B[0-9]{3}\>/,&/;ta')
    open_page demo.html
    choose event loads
    click '//*[@id="flame"]/*[starts-with(@title, "crc32")]'
    click '//*[@id="search"]'
    press c r c
    ask Back >/dev/null
    ask Back >/dev/null
    expect_texts '#total' "$loads in all"
    ask Back >/dev/null
    expect_value 'event.value + ": " + total.value' "instructions: $(awk '/in all/ { print $1 }' demo.txt) in all"
    for _ in 1 2 3; do ask Forward >/dev/null; done
    for step in reload copy; do
        if [[ $step == reload ]]; then ask Refresh >/dev/null; else open_page demo.html "$(evaluate 'location.hash.slice(1)')"; fi
        expect_value '[event.value, total.value, search.value].join()' "loads,$loads in all,crc"
        expect_frames all x86_user_entry work crc32
        expect_texts '#function-name' crc32
    done
    choose event calls
    expect_frames all x86_user_entry work
    expect_texts '#flame-note' 'There are no calls in crc32.'
    open_page demo.html 'event=x&zoom=1e9.-1&function=999999&from=9&to=2&level=none&sort-functions=-x&rows=x'
    expect_table_of demo.txt
}

check_filters() {
    pmusim run --cpus 2 --profile cpus.html --stats cpus.json "$build/guest-tests/cpus/x86/false-sharing.elf" >out
    open_page cpus.html cpu=1
    expect_total "$(jq '.cpus[1].events.instructions' cpus.json)"
    expect_texts '.track:first-child' 'CPU 1: functions*'
    open_page demo.html
    choose level user
    expect_total "$(jq .levels.user.instructions demo.json)"
    choose level kernel
    expect_total "$(jq .levels.kernel.instructions demo.json)"
    expect_value '/count_primes/.test(functions.textContent)' false
}

check_source() {
    open_page two.html
    expect_texts '#function-name' work_until
    expect_texts '#source .chosen td:last-child' '*/\* the hottest line \*/'
    expect_texts '#source .inlined td:last-child' '│ touch, inlined from page_guest.c'
    click '//*[@id="source"]//button[contains(., "</script> in the inlined call")]'
    expect_texts '#listing .chosen td:last-child' 'movl ?1, *'
    click '//*[@id="source"]//button[text()="Count"]'
    expect_texts '#source tr:first-child td:last-child' '*the hottest line*'

    open_page demo.html # every count has a line, and has it once
    expect_value '[...document.querySelectorAll("#source tr:not(.inlined)")].reduce((sum, row) =>
        sum + (+row.querySelector(".line").textContent ? +row.cells[0].textContent.replaceAll(",", "") : 0), 0)' \
        "$(awk '/count_primes/ { print $1; exit }' demo.txt | tr -d ,)"

    pmusim run --profile-source none --profile bare.html "$guests/page-guest.elf"
    expect_status 1 grep -F 'id="part-source' bare.html
    open_page bare.html
    expect_texts '#source .chosen td:last-child' 'page_guest.c:??'
}

check_only_source_files_are_read() {
    local name
    echo 'a secret' | tee key >key.c
    ln -s key link.c
    for name in key.c key link.c; do
        printf '#line 1 "%s"\nint main(void) { return 0; }\n' "$PWD/$name" >named.c
        pmusim-cc -g -o named.elf named.c
        pmusim run --profile named.html named.elf
        open_page named.html search=main
        click '//*[@id="functions"]//button[text()="main"]'
        expect_value 'document.getElementById("source").textContent.includes("a secret")' "$([[ $name == key.c ]] && echo true || echo false)"
    done
}

check_each_sampled_event_has_its_own_samples() {
    local sum='[...document.querySelectorAll("#listing td.sampled")].reduce((sum, cell) => sum + +cell.textContent, 0)'
    open_page two.html
    expect_value "sampling.selectedOptions[0].text + ': ' + $sum" 'instructions in user mode: 100'
    click '//*[@id="sampled-1"]//button[text()="work_until"]'
    expect_value "sampling.selectedOptions[0].text + ': ' + $sum" 'branches in user mode: 30'

    pmusim run --append case=skid --skid 1 --profile skid.html --profile skid.txt "$build/guest-tests/demo/x86/pitfalls.elf" >out
    open_page skid.html
    click '//button[text()="Sampled above true"]'
    expect_texts '#sampled-0 tr:first-child td:first-child' "$(awk '$3 ~ /^[-+]/ { print $3, $4 }' skid.txt | sort -gr | awk 'NR == 1 { print $2 }')"
}

check_findings_come_first() {
    expect_status 123 pmusim run -m p6 --verify --append fault=lost-wrap --profile failed.html "$build/guest-tests/verify/x86/profiled.elf"
    open_page failed.html
    expect_value 'document.querySelector("section:not([hidden]) li.failure pre").textContent' "$(<err)"
    expect_value 'findings.getBoundingClientRect().top < 150' true
    click '//button[text()="Show the instruction"]'
    expect_texts '#function-name, #source .chosen .line' main "$(grep -oP 'profiled.c:\K[0-9]+' err)"
    expect_value 'document.activeElement.closest("#listing [aria-current]") !== null' true
    click '//button[text()="Show the moment"]'
    expect_value 'document.activeElement.tagName + document.getElementById("moment").hidden' CANVASfalse
    local cycle instruction
    cycle=$(evaluate 'new URLSearchParams(location.hash).get("from")')
    instruction=$(grep -oP 'instruction \K[0-9,]+$' err | tr -d ,)
    ((cycle > instruction - 1000 && cycle < instruction + 1000)) # few of its cycles are not instructions
}

check_dragging_on_the_timeline() {
    local from to duration
    duration=$(jq .events.cycles demo.json)
    open_page demo.html
    point '//*[@id="timeline"]' >/dev/null
    use_mouse "$(point '//canvas[@aria-label="overflows"]' 0.5)" pointerDown "$(point '//canvas[@aria-label="PMU interrupts"]' 0.6)"
    expect_value '(band => Math.round(parseFloat(band.style.width)) + "" + band.hidden)(document.getElementById("selection"))' 10false
    use_mouse pointerUp
    read -r from to < <(evaluate '["from", "to"].map(key => new URLSearchParams(location.hash.slice(1)).get(key)).join(" ")')
    (((200 * from + duration) / duration / 2 == 50 && (200 * to + duration) / duration / 2 == 60))
    click '//button[text()="Whole run"]'
    expect_texts '.track:last-of-type, .track:nth-last-child(3)' "counter 1*0 to $(grep -oP 'counted \K[0-9]+' <(pmusim run -m p6 "$build/guest-tests/demo/x86/demo.elf") | sed -E ':a;s/\B[0-9]{3}\>/,&/;ta')"
}

# It has more overflows than the timeline keeps.
check_an_overflow_has_its_handler() {
    pmusim run --skid 12 --append samples=150000 --profile long.html "$guests/page-guest.elf"
    open_page long.html from=100000000\&to=100010000
    click '//*[@id="span"]'
    evaluate 'document.querySelector("canvas[aria-label^=PMU]").focus()' >/dev/null
    press n
    expect_value 'reading.textContent' 'PMU interrupt *: ??? cycles from cycle 100,0??,???, 1[2-4] cycles after the overflow'
    expect_value '/^(\S+) ms to (?!\1 )/.test(span.value)' true
    expect_texts '#timeline-note' '*known only at the moments*has its handler.'
}

check_the_keyboard() {
    open_page shapes.html
    value_of 'inverted.focus()' >/dev/null
    press Tab Down Down
    expect_focus outer
    press Left
    expect_focus '</script>*'
    press Right Enter
    expect_frames all shapes outer leaf tail_callee tail_caller
    expect_focus outer
    evaluate 'document.querySelector("canvas").focus()' >/dev/null
    press + Right
    expect_texts '#span' '*: 708 cycles from cycle 531'
}

check_a_small_screen() {
    open_narrow_page demo.html
    expect_value 'innerWidth + " " + (document.documentElement.scrollWidth <= innerWidth)' '400 true'
    expect_value '[...document.querySelectorAll("td:is(.number, .share, .short):not(.optional)")].filter(cell =>
        cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > 400 || !cell.clientWidth).length' 0
}

check_contrast() {
    open_page demo.html search=crc
    expect_contrast
}

test_in_the_light() {
    make_pages
    start_browser light
    for check in $(compgen -A function check_); do
        echo "$check"
        "$check"
    done
}

test_in_the_dark() {
    pmusim run --profile demo.html --verify "$build/guest-tests/demo/x86/demo.elf" &>out
    start_browser dark
    check_contrast
    expect_value 'matchMedia("(prefers-color-scheme: dark)").matches' true
}

run_cases
