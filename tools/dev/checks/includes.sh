#!/usr/bin/env bash
# Usage: includes.sh SOURCE_DIRECTORY
#
# Prints each #include that goes against the direction of the modules' dependencies.
set -euo pipefail
cd "$1"

# What each directory may include, besides itself and the public headers.
declare -A may_use=(
    [include]=''
    [common]=''
    [cpu]=''
    [pmu]=''
    [loader]=''
    [sim]='common cpu pmu loader'
    [tools]='common sim guest-tests'
    [guest-tests]=''
)

directive='^[[:space:]]*#[[:space:]]*include[[:space:]]*["<](\.\./)*([^/">]+)/'
status=0
while IFS=: read -r file line text; do
    [[ $text =~ $directive ]]
    user=${file%%/*}
    used=${BASH_REMATCH[2]}
    if [[ $used == unicorn && $file != cpu/unicorn/* ]]; then
        echo "$file:$line: only cpu/unicorn/ may include Unicorn"
        status=1
    elif [[ $user == tools && $text == *'"cpu/isa/avr32/encoding/isa.h"'* ]]; then
        continue # the instruction set is a library of its own, which the assembler shares
    elif [[ $file == tools/dev/fuzz/* && $used == loader ]]; then
        continue # it is what they test
    elif [[ -v may_use[$used] && " $user ${may_use[$user]} " != *" $used "* ]]; then
        echo "$file:$line: $user/ may not include from $used/"
        status=1
    fi
done < <(grep -rnIE "$directive" "${!may_use[@]}" | sort)
exit "$status"
