#!/usr/bin/env bash
# Usage: lint.sh BUILD_DIRECTORY JOBS
#
# Runs clang-format, clang-tidy and shellcheck on every tracked file that they can read.
set -euo pipefail
build=$(realpath "$1")
jobs=$2
cd "$(dirname "$0")/../../.."

status=0

needs_absent_profilers() {
    [[ $1 == guest-tests/linux-shim/* || $1 == */verify/*/kernprof*.c ]] &&
        grep -qx 'PMUSIM_PROFILERS:[A-Z]*=' "$build/CMakeCache.txt"
}

# Prints each C file after the directory of the compile commands that build it: host or guest.
pair_with_commands() {
    local file commands
    while IFS= read -rd '' file; do
        for commands in "$build" "$build/guest-tests"; do
            if grep -qF "/$file\"" "$commands/compile_commands.json"; then
                printf '%s\0' "$commands" "$file"
                continue 2
            fi
        done
        echo "$file: not checked by clang-tidy, since this configuration does not build it" >&2
        needs_absent_profilers "$file" || unbuilt=true
    done
    [[ ${CI:-} != true || ${unbuilt:-false} == false ]]
}

# Keeps each file's findings together, and drops the count of those in system headers.
# shellcheck disable=SC2317 # xargs calls it
tidy() {
    local findings
    findings=$(clang-tidy --quiet -p "$1" "$2" 2>&1) && return
    grep -v ' generated\.$' <<<"$findings"
    return 1
}
export -f tidy

echo clang-format
git ls-files -z '*.c' '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror || status=1

echo shellcheck
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources || status=1

echo clang-tidy
git ls-files -z '*.c' | pair_with_commands |
    xargs -0 -n 2 -P "$jobs" bash -c 'tidy "$@"' tidy || status=1
git ls-files -z '*.cpp' | xargs -0 -I FILE clang-tidy --quiet FILE -- -std=c++11 -Iinclude || status=1

exit "$status"
