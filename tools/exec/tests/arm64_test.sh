#!/usr/bin/env bash
# pmusim exec on AArch64.
set -euo pipefail
arch=aarch64 debian_arch=arm64
# shellcheck source=tools/exec/tests/foreign.sh
source "$(dirname "$0")/foreign.sh"

hash aarch64-linux-gnu-gcc || skip "this needs Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"

test_a_cross_compilers_libraries_are_found() {
    aarch64-linux-gnu-gcc -x c - -lm <<<'double cbrt(double); int main(int n, char **v) { return cbrt(27 * n) + 0.5; }'
    expect_status 3 pmusim exec ./a.out
}

test_refusals() {
    cp "$short" short
    head -c 32 "$kernels/vmlinuz.arm64" >cut.bin
    expect_refusal '*cut.bin*' exec --kernel cut.bin ./short
    expect_refusal '*cortex-a9*' exec -m cortex-a9 ./short
}

run_cases
