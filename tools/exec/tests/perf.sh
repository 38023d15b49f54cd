# shellcheck shell=bash disable=SC2034 # the scripts that source it use the variables
# For tests that run perf under pmusim exec.

# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Ubuntu's perf in PATH is a script that looks for one of the running kernel's version.
for directory in /usr/lib/linux-tools/*; do
    PATH=$directory:$PATH
done
command -v perf >/dev/null || skip 'perf is not installed'

# count FILE EVENT [FIELD], from the output of perf stat -x,
count() {
    awk -F, -v event="$2" -v field="${3:-1}" '$3 == event { print $field; exit }' "$1"
}

# samples FILE SYMBOL FIELDS gives the number of lines of perf script that name it.
samples() {
    perf script -i "$1" -F "${3:-ip,sym}" 2>/dev/null | grep -c "$2"
}

expect_three_to_one() {
    expect_between 2.9 3.1 "$(samples "$1" three_parts "${2:-}") / $(samples "$1" one_part "${2:-}")"
}

# Reading the kernel's symbols is most of a short `perf record`.
readonly QUICK='echo 2 >/proc/sys/kernel/kptr_restrict'
