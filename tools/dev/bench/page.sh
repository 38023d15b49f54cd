#!/usr/bin/env bash
# Usage: page.sh BUILD_DIRECTORY open|click demo|boot|python3
#
# Times the opening of an HTML report, or the slowest of its controls, up to the next frame that the
# browser has drawn.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/testing/browser.sh
source "$here/../testing/browser.sh"
PATH=$1:$PATH
cd "$SCRATCH"

[[ -f $3.html ]] || case $3 in
demo) pmusim run --profile demo.html "$1/guest-tests/demo/x86/demo.elf" ;;
boot)
    WORKLOAD=off "$here/linux.sh" "$1" prepare
    WORKLOAD=off "$here/linux.sh" "$1" pmusim --profile boot.html
    ;;
python3) pmusim exec --profile python3.html /usr/bin/python3 "$here/programs/words.py" ;;
esac >/dev/null

rm -rf browser
start_browser light
open_page "$3.html"
if [[ $2 == open ]]; then
    open_page "$3.html" # the browser's own start is over by now
    evaluate '"microseconds=" + Math.round(1000 * performance.getEntriesByName("drawn")[0].startTime)'
    exit
fi
# shellcheck disable=SC2016 # it is JavaScript
evaluate 'await (async () => {
    const find = selector => document.querySelector(selector);
    const choose = (selector, index) => Object.assign(find(selector), {selectedIndex: index}).onchange();
    const times = {};
    for (const [name, act] of Object.entries({
        instruction: () => find("#listing td button").click(),
        zoom: () => document.querySelectorAll(".frame")[1].click(),
        back: () => find(".frame").click(),
        event: () => choose("#event", 2),
        level: () => choose("#level", 2),
        search: () => Object.assign(find("#search"), {value: "e"}).oninput(),
        invert: () => find("#inverted").click(),
        sort: () => find("#functions th button").click(),
        name: () => find("#functions td button").click(),
        timeline: () => go({from: 1000, to: 100000}),
    })) {
        await new Promise(resolve => setTimeout(resolve, 100));
        await new Promise(requestAnimationFrame);
        const began = performance.now();
        act();
        await drawing;
        await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
        times[name] = Math.round(1000 * (performance.now() - began));
    }
    return `${JSON.stringify(times)} microseconds=${Math.max(...Object.values(times))}`;
})()'
