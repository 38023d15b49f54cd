#!/usr/bin/env bash
# Usage: machine_pages_test.sh PMUSIM SOURCE_DIRECTORY
#
# Every machine has a line in the README's table, which leads to a page that lists its events.
# Machines with the same events may share a page.
set -euo pipefail
pmusim=$1
cd "$2"
status=0

events_of() {
    "$pmusim" list events -m "$1" | sed 1d
}

for machine in $("$pmusim" list | cut -d ' ' -f 1); do
    page=$(sed -n "s/^| \[[^]]*\`$machine\`[^]]*\](\(docs\/machines\/[^)]*\)).*/\1/p" README.md)
    if [[ ! -f $page ]]; then
        echo "README.md needs a line in its table of machines that links \`$machine\` to a page of docs/machines"
        status=1
        continue
    fi
    listed=$(sed -n 's/^<!-- events of \(.*\) -->$/\1/p' "$page")
    if [[ ! $listed || $(events_of "$listed") != "$(events_of "$machine")" ]]; then
        echo "$page needs to end with <!-- events of $machine --> and those events"
        status=1
    fi
done
exit "$status"
