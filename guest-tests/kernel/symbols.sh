#!/usr/bin/env bash
# Usage: symbols.sh GUEST OUTPUT
#
# Writes the guest's functions as assembly, in the form that symbols.c reads. The table is data, so
# linking it in moves no code.
set -euo pipefail

{
    printf '.section .rodata\n.balign 4\n.globl symbol_table\nsymbol_table:\n'
    readelf --syms --wide "$1" | awk '$4 == "FUNC" && $3 != 0 { print $2, $3, $8 }' | LC_ALL=C sort |
        while read -r address size name; do
            printf '.long %u, %s, 1f\n' $((0x$address & ~1)) "$size"
            printf '.pushsection .rodata.names, "a"\n1: .asciz "%s"\n.popsection\n' "$name"
        done
    printf '.long 0, 0, 0\n'
} >"$2"
