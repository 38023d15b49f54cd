#!/usr/bin/env bash
# What only RISC-V has: tohost, and firmware that runs before the guest.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../tools/dev/testing/end_to_end.sh"

guests=$build/sim/riscv64/riscv

# A Linux Image for 0x80200000, whose code is `li a0, 9; ret`.
make_image() {
    printf '\x13\x05\x90\x00\x67\x80\x00\x00\0\0\x20\0\0\0\0\0\0\x10\0\0\0\0\0\0' >Image
    truncate --size 48 Image
    printf 'RISCV\0\0\0RSC\x05' >>Image
    truncate --size 4096 Image
}

test_tohost_prints_and_exits() {
    for engine in fast step; do
        expect_status 7 pmusim run --engine "$engine" "${guests}_speak.elf"
        expect_lines out ABC
    done
}

test_firmware_is_told_where_the_guest_is_and_a_trace_keeps_it() {
    make_image
    cp "${guests}_firmware.elf" firmware.elf
    expect_status 9 pmusim run --firmware firmware.elf --record trace Image
    rm firmware.elf Image
    expect_status 9 pmusim replay trace
}

test_a_kernel_gets_the_firmware_in_the_cache() {
    make_image
    mkdir -p pmusim/opensbi
    cp "${guests}_firmware.elf" pmusim/opensbi/fw_dynamic.bin
    XDG_CACHE_HOME=$PWD expect_status 9 pmusim run Image
}

test_refusals() {
    make_image
    head -c 3M /dev/zero | tr '\0' '\23' >large.bin
    head -c 70 "${guests}_firmware.elf" >short.elf
    : >empty.bin
    guests hello
    expect_refusal 'large.bin: the firmware, at * does not end below Image, at 0x80200000; *' run --firmware large.bin Image
    expect_refusal 'short.elf: is *' run --firmware short.elf Image
    expect_refusal 'empty.bin: *' run --firmware empty.bin Image
    expect_refusal 'hello.elf: is not built for *' run --firmware hello.elf Image
    expect_refusal '--firmware is only for RISC-V*' run --firmware large.bin hello.elf
    expect_refusal '*rv32*' run -m rv32 "${guests}_speak.elf"
}

test_lint_knows_that_the_mode_bits_inhibit() {
    expect_status 0 pmusim run --lint "${guests}_inhibited.elf"
    expect_in err 'never counts' 'MINH, SINH and UINH are all set'
}

run_cases
