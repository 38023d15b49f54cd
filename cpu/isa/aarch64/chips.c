/* The ID registers name only what is modelled, which is less than the real chips have. */
#include "cpu/isa/aarch64/aarch64.h"

const struct aarch64_chip aarch64_cortex_a53 = {
    .midr = 0x410fd034,
    .pfr0 = 0x00000011,
    .dfr0 = 0x10305106,  /* PMUv3; 6 breakpoints and 4 watchpoints */
    .isar0 = 0x00011120, /* CRC32, SHA-256, SHA-1, AES */
    .mmfr0 = 0x00000022, /* granules of 4 and 64 KiB, 16-bit ASIDs, 40-bit addresses */
};

const struct aarch64_chip aarch64_neoverse_n1 = {
    .midr = 0x414fd0c1,
    .pfr0 = 0x1100000001110011,  /* CSV3, CSV2, the GIC's system registers, half precision */
    .dfr0 = 0x10305408,          /* PMUv3.1 */
    .isar0 = 0x0000100010211120, /* also dot products, rounding multiplies and atomics */
    .isar1 = 0x00100001,         /* ldapr, dc cvap */
    .mmfr0 = 0x00100025,         /* granules of 16 KiB too, 48-bit addresses */
    .mmfr1 = 0x00101020,         /* PAN, HPD, 16-bit VMIDs */
    .mmfr2 = 0x00000011,         /* UAO, CnP */
};
