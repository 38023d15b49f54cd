#!/usr/bin/env bash
# Usage: event_tables_test.sh PMUSIM DOCS [--update]
#
# A machine's page ends with its events, after the line "<!-- events of MACHINE -->". This checks
# them against the program, or rewrites them.
set -euo pipefail
pmusim=$1
status=0

print_events() {
    "$pmusim" list events -m "$1" | sed -E '1d; s/^ +(0x[0-9a-f]+) +/\1  /' | awk -F '  +' '
        BEGIN { print "\n| Event | Name | Fidelity | Counts |\n|---|---|---|---|" }
        $3 == "not modelled" { rest = rest (rest == "" ? "" : ", ") "`" $2 "`"; next }
        { print "| " $1 " | `" $2 "` | " $3 " | " $4 " |" }
        END { if (rest != "") print "\nNot modelled: " rest "." }' |
        awk '/^Not modelled/ { print | "fmt -w 100"; next } { print; fflush() }'
}

mapfile -t pages < <(grep -l '^<!-- events of ' "$2"/*.md)
((${#pages[@]} > 0))
for page in "${pages[@]}"; do
    machine=$(sed -n 's/^<!-- events of \(.*\) -->$/\1/p' "$page")
    wanted=$(sed '/^<!-- events of /q' "$page" && print_events "$machine")
    if [[ ${3:-} == --update ]]; then
        printf '%s\n' "$wanted" >"$page"
    elif ! diff "$page" - <<<"$wanted"; then
        echo "$page is out of date; run: $0 $1 $2 --update"
        status=1
    fi
done
exit "$status"
