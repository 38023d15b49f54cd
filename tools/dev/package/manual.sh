#!/usr/bin/env bash
# Usage: manual.sh BUILD_DIRECTORY OUTPUT
#
# Writes the man page, from what the programs say for --help.
set -euo pipefail
PATH=$1:$PATH

# section TITLE COMMAND...
section() {
    printf '.SH "%s"\n.nf\n' "$1"
    "${@:2}" --help | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
    echo .fi
}

{
    printf '.TH PMUSIM 1 "" "%s"\n' "$(pmusim --version)"
    printf '.SH NAME\npmusim \\- a full-system simulator whose performance counters work\n'
    section SYNOPSIS pmusim
    for command in $(pmusim --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'); do
        section "PMUSIM ${command^^}" pmusim "$command"
    done
    section PMUSIM-CC pmusim-cc
    printf '.SH "SEE ALSO"\nThe manual is in share/doc/pmusim. Start with docs/guide/tutorial.md.\n'
} >"$2"
