#!/usr/bin/env bash
# Usage: page.sh BUILD_DIRECTORY FUNCTIONS
#
# Times the slowest of a search, a sort and a zoom, layout included, in a report on so many functions.
set -euo pipefail
# shellcheck source=tools/dev/testing/browser.sh
source "$(dirname "$0")/../testing/browser.sh"
cd "$SCRATCH"

"$1/pmusim" run --profile page.html "$1/tools/analysis/report/x86/many-$2.elf"
open_page page.html
evaluate '"microseconds=" + Math.max(...[
    () => Object.assign(document.getElementById("search"), {value: "n"}).oninput(),
    () => document.querySelector("#functions th button").click(),
    () => document.querySelectorAll(".frame")[1].click(),
].map(act => {
    const began = performance.now();
    act();
    document.body.offsetHeight;
    return Math.round(1000 * (performance.now() - began));
}))'
