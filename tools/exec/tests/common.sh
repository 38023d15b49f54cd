# shellcheck shell=bash
# For tests on Linux. They share the user's kernel, and keep their boots in the build directory.

# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../dev/testing/end_to_end.sh"

kernels=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim/kernel
kernel=$kernels/vmlinuz
export subject=$build/tools/exec/subject

[[ $(uname -m) == x86_64 ]] || skip "the host's programs are not for x86-64"
[[ -L $kernel ]] || pmusim exec true || skip "Debian's kernel cannot be fetched here"

# use_cache DIRECTORY
use_cache() {
    export XDG_CACHE_HOME=$1
    mkdir -p "$1/pmusim"
    ln -sfn "$kernels" "$1/pmusim/kernel"
    ln -sfn "$(dirname "$kernels")/opensbi" "$1/pmusim/opensbi"
}
mkdir -p "$(dirname "$kernels")/opensbi"
use_cache "$build/tools/exec/cache"

# expect_between LEAST MOST NUMBER
expect_between() {
    if ! awk "BEGIN { exit !($1 <= $3 && $3 <= $2) }"; then
        echo "$3 is not between $1 and $2"
        exit 1
    fi
}
