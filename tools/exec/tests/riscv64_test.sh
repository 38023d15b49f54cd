#!/usr/bin/env bash
# pmusim exec on RISC-V, under OpenSBI.
set -euo pipefail
arch=riscv64 debian_arch=riscv64
# shellcheck source=tools/exec/tests/foreign.sh
source "$(dirname "$0")/foreign.sh"

test_refusals() {
    head -c 3M /dev/zero >large.bin
    cp "$short" short
    expect_refusal '*large.bin*' exec --firmware large.bin ./short
    expect_refusal 'absent.bin: cannot open: *' exec --firmware absent.bin ./short
    expect_refusal '*rv32*' exec -m rv32 ./short
    expect_refusal '*: is for 32-bit RISC-V, *' exec "$build/guest-tests/workloads/riscv32/trivial.elf"
}

run_cases
