#!/usr/bin/env bash
# Usage: qemu_test.sh BUILD_DIRECTORY
#
# Guests that use no counter print the same here as under QEMU.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../tools/dev/testing/end_to_end.sh"

if ! hash qemu-system-mips qemu-system-mipsel qemu-system-arm qemu-system-aarch64 qemu-system-riscv64; then
    echo "this needs QEMU; Debian has it in qemu-system-mips, qemu-system-arm and qemu-system-misc"
    [[ ${CI:-} == true ]] && exit 1
    exit 77
fi

# compare ARCH QEMU ARGUMENT...
compare() {
    local guest append="count=3 mask=0xffffffff count=12 scale=2.1259"
    for guest in "runtime/$1/library" "semantics/$1/system" "workloads/$1/trivial"; do
        expect_status 0 timeout 60 "${@:2}" -nic none -nodefaults -display none -serial stdio -no-reboot \
            -icount shift=0 -semihosting -kernel "$build/guest-tests/$guest.elf" -append "$append"
        mv out expected
        expect_status 0 pmusim run ${machine:+-m "$machine"} --append "$append" "$build/guest-tests/$guest.elf"
        diff expected out
    done
}

test_malta() {
    compare mips qemu-system-mips -M malta -cpu 34Kf
    compare mipsel qemu-system-mipsel -M malta -cpu 34Kf
}

test_vexpress() {
    local board=(qemu-system-arm -M vexpress-a9 -audiodev "none,id=mute" -global pl041.audiodev=mute)
    compare arm "${board[@]}"
    compare thumb "${board[@]}"
}

test_virt() {
    machine=cortex-a53 compare aarch64 qemu-system-aarch64 -M virt,gic-version=2 -cpu cortex-a53
    machine=neoverse-n1 compare aarch64 qemu-system-aarch64 -M virt,gic-version=3 -cpu neoverse-n1
    expect_status 0 "$build/pmusim-random" -m cortex-a53 --qemu --count 200
    expect_status 0 "$build/pmusim-random" -m neoverse-n1 --qemu --count 200
}

test_riscv() {
    compare riscv64 qemu-system-riscv64 -M virt -bios none
    compare riscv32 qemu-system-riscv32 -M virt -bios none
    expect_status 0 "$build/pmusim-random" -m rv64 --qemu --count 300
    expect_status 0 "$build/pmusim-random" -m rv32 --qemu --count 300
}

run_cases
