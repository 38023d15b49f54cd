# shellcheck shell=bash
# For tests of scripts: every function named test_* runs in an empty directory of its own.

run_cases() {
    local scratch name
    scratch=$(mktemp -d)
    # shellcheck disable=SC2064 # the variable is gone by the time of the trap
    trap "rm -rf '$scratch'" EXIT
    for name in $(compgen -A function test_); do
        echo "$name"
        mkdir "$scratch/$name"
        (
            cd "$scratch/$name" || exit
            "$name"
        )
    done
}

# skip REASON ends the script as a skipped test, or in CI as a failed one.
skip() {
    echo "$1"
    [[ ${CI:-} != true ]] || exit 1
    exit 77
}

# expect_status STATUS COMMAND... leaves the command's output in the files out and err.
expect_status() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    if ((status != $1)); then
        echo "status $status, not $1, from: ${*:2}"
        cat out err
        exit 1
    fi
}

# expect_lines FILE PATTERN... wants the file to have one line for each glob pattern, and no more.
expect_lines() {
    local lines=() patterns=("${@:2}") i
    [[ ! -f $1 ]] || mapfile -t lines <"$1"
    for ((i = 0; i < ${#lines[@]} || i < ${#patterns[@]}; i++)); do
        # shellcheck disable=SC2053 # it is a pattern
        if [[ ${lines[i]-(none)} != ${patterns[i]-(no more)} ]]; then
            echo "$1, line $((i + 1)): wanted '${patterns[i]-(no more)}', got '${lines[i]-(none)}'"
            exit 1
        fi
    done
}
