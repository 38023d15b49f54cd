# shellcheck shell=bash
# For end-to-end tests. The including script's argument is the build directory.

# shellcheck source=tools/dev/testing/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/cases.sh"

build=$1
PATH=$build:$PATH
exec </dev/null

# guests NAME... copies guests of guests.S to NAME.elf.
guests() {
    local name
    for name in "$@"; do
        cp "$build/tools/dev/testing/x86/small_$name.elf" "$name.elf"
    done
}

# expect_in FILE TEXT... wants each text somewhere in the file.
expect_in() {
    local text
    for text in "${@:2}"; do
        if ! grep -qF -- "$text" "$1"; then
            echo "$1 lacks '$text':"
            cat "$1"
            exit 1
        fi
    done
}

# expect_json FILE CONDITION, as jq writes one.
expect_json() {
    if [[ $(jq "$2" "$1") != true ]]; then
        echo "$1 does not meet: $2"
        cat "$1"
        exit 1
    fi
}

# expect_refusal PATTERN ARGUMENT... wants status 125, one line on stderr and nothing on stdout.
expect_refusal() {
    expect_status 125 pmusim "${@:2}"
    expect_lines err "pmusim: $1"
    expect_lines out
}

# interrupt ARGUMENT... runs pmusim, and sends it Ctrl-C once it has printed something into out.
interrupt() {
    pmusim "$@" <&0 &
    local process=$!
    while [[ ! -s out ]] && kill -0 "$process"; do
        sleep 0.02
    done
    kill -INT "$process"
    wait "$process"
}
