#include "tools/dev/fuzz/modes.h"

#include <string.h>

/* x86. */

static void prepare_x86(struct pmusim *machine)
{
    static const struct {
        uint32_t address;
        uint64_t value;
    } words[] = {
        {0x2000, 0x0000000020000047}, /* the GDT's limit and base */
        {0x2008, 0x00cf9b000000ffff}, /* code */
        {0x2010, 0x00cf93000000ffff}, /* data */
        {0x2018, 0x00009b000000ffff}, /* 16-bit code */
        {0x2020, 0x00af9b000000ffff}, /* 64-bit code */
        {0x2028, 0x00cffb000000ffff}, /* ring 3's code */
        {0x2030, 0x00cff3000000ffff}, /* and its data */
        {0x2038, 0x0000ec0000088000}, /* a call gate */
        {0x2040, 0x0000e90090000067}, /* a TSS */
        {0x3000, 0x4007},             /* the tables for one large page */
        {0x4000, 0x5007},
        {0x5000, 0x0087},
    };
    for (size_t i = 0; i < LENGTH(words); i++) {
        pmusim_write_virtual(machine, words[i].address, &words[i].value, sizeof words[i].value);
    }
}

static void encode_x86(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    static const uint8_t prefixes[] = {0x66, 0x66, 0x66, 0x67, 0xf0, 0xf2, 0xf3, 0xf3, 0x26, 0x64};
    static const char *const escapes[] = {"",     "",     "",         "\x0f",
                                          "\x0f", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t i = 0; i < LONGEST_ENCODING; i++) {
        bytes[i] = (uint8_t)(prng_below(prng, 2) != 0 ? 0 : prng_bits(prng));
    }
    for (uint32_t left = prng_below(prng, 3); left != 0; left--) {
        *bytes++ = prefixes[prng_below(prng, LENGTH(prefixes))];
    }
    if (prng_below(prng, 4) == 0) {
        *bytes++ = (uint8_t)(0x40 + prng_below(prng, 16)); /* REX */
    }
    const char *escape = escapes[key >> 8 & 7];
    bytes = mempcpy(bytes, escape, strlen(escape));
    bytes[0] = (uint8_t)key;
    uint32_t mod = (key >> 14 & 1) != 0 ? 3 : prng_below(prng, 3);
    bytes[1] = (uint8_t)(mod << 6 | (key >> 8 & 0x38) | prng_below(prng, 8));
}

/* The key has the opcode, the map, the prefix and L. Most instructions need vvvv to be all ones. */
static void encode_vex(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    for (size_t i = 0; i < LONGEST_ENCODING; i++) {
        bytes[i] = (uint8_t)(prng_below(prng, 2) != 0 && i > 5 ? 0 : prng_bits(prng));
    }
    if (prng_below(prng, 8) == 0) {
        *bytes++ = prng_below(prng, 2) != 0 ? 0x67 : 0x64;
    }
    bytes[0] = 0xc4;
    bytes[1] = (uint8_t)((bytes[1] & 0x20) | 0xc0 | (1 + (key >> 8 & 3) % 3));
    bytes[2] = (uint8_t)((bytes[2] & 0xf8) | (prng_below(prng, 2) != 0 ? 0x78 : 0) |
                         ((key >> 10 ^ 1) & 7));
    bytes[3] = (uint8_t)key;
}

/* A wild RCX would make a string instruction take seconds. */
static const struct instruction_set x86 = {"penryn",
                                           0x8000,
                                           0x9000,
                                           "^(r[^ic].*|st[0-7]|xmm.*|fctrl|fstat|ftag|mxcsr)$",
                                           {0xcc, 0xcc, 0xcc, 0xcc},
                                           prepare_x86};

static const struct instruction_set x86_avx = {
    "icelake",  0x8000, 0x9000, "^(r[^ic].*|[xy]mm.*|mxcsr)$", {0xcc, 0xcc, 0xcc, 0xcc},
    prepare_x86};

#define X86_START                                               \
    "\xb8\x20\x02\x00\x00\x0f\x22\xe0" /* CR4 = OSFXSR | PAE */ \
    "\x0f\x01\x15\x00\x20\x00\x00"     /* lgdt */               \
    "\xb9\x05\x00\x00\x00"             /* mov ecx, 5 */         \
    "\xbc\x00\x70\x00\x00"             /* mov esp, 0x7000 */
#define X86_AVX                                                          \
    "\xb8\x20\x06\x04\x00\x0f\x22\xe0"                 /* and OSXSAVE */ \
    "\x31\xc9\x31\xd2\xb8\x07\x00\x00\x00\x0f\x01\xd1" /* xsetbv */
#define X86_JUMP(selector) "\xea\x00\x80\x00\x00" selector "\x00"
#define X86_PUSH_CODE "\x68\x00\x80\x00\x00"
#define X86_RING_3 "\x6a\x33\x54\x6a\x2b" X86_PUSH_CODE "\xcb"
#define X86_VIRTUAL_8086 \
    "\x6a\x00\x6a\x00\x6a\x00\x6a\x00\x6a\x00\x54\x68\x02\x30\x02\x00\x6a\x00" X86_PUSH_CODE "\xcf"
#define X86_REAL                                                     \
    "\xea\x20\x10\x00\x00\x18\x00" /* to the next, as 16-bit code */ \
    "\x31\xc0\x0f\x22\xc0"         /* CR0 = 0 */                     \
    "\xea\x00\x80\x00\x00"
#define X86_LONG                                                        \
    "\xb8\x00\x30\x00\x00\x0f\x22\xd8"                 /* CR3 */        \
    "\xb9\x80\x00\x00\xc0\xb8\x01\x01\x00\x00\x0f\x30" /* EFER */       \
    "\xb9\x05\x00\x00\x00"                             /* mov ecx, 5 */ \
    "\xb8\x11\x00\x00\x80\x0f\x22\xc0"                 /* CR0 */

/* The others. */

/* Fields of all zeros and all ones are where the special cases lie. */
static uint32_t fields(struct prng *prng, uint32_t width)
{
    uint32_t word = prng_bits(prng);
    for (uint32_t mask = (1U << width) - 1; mask != 0; mask <<= width) {
        uint32_t choice = prng_below(prng, 8);
        word = choice == 0 ? word | mask : choice < 3 ? word & ~mask : word;
    }
    return word;
}

static void encode_arm(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    uint32_t condition = (key >> 12 & 3) == 0 ? prng_below(prng, 14) : 14 + (key >> 12 & 1);
    uint32_t word =
        condition << 28 | (key & 0xff0) << 16 | (key & 15) << 4 | (fields(prng, 4) & 0xfff0f);
    memcpy(bytes, &word, sizeof word);
}

/* Most of the narrow instructions are plain, so three in four are wide. */
static void encode_thumb(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    uint32_t first = key & 0xffff;
    first |= prng_below(prng, 4) != 0 ? 0xe000 : 0;
    uint32_t word = fields(prng, 4) << 16 | first;
    memcpy(bytes, &word, sizeof word);
}

/* Registers have five bits, in four places. */
static void encode_aarch64(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    uint32_t low = fields(prng, 5) & 0x3ff;
    uint32_t word = (key & 0x7ff) << 21 | (fields(prng, 5) & 31) << 16 | (key & 0xf800) |
                    prng_below(prng, 2) << 10 | low;
    memcpy(bytes, &word, sizeof word);
}

static void encode_mips(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    static const uint32_t crowded[] = {0, 17, 19, 28, 31, 31}; /* opcodes with a function field */
    uint32_t opcode =
        (key >> 12 & 1) != 0 ? key >> 6 & 63 : crowded[prng_below(prng, LENGTH(crowded))];
    uint32_t word = __builtin_bswap32(opcode << 26 | (fields(prng, 5) & 0xfffff) << 6 | (key & 63));
    memcpy(bytes, &word, sizeof word);
}

static const struct instruction_set arm = {
    "cortex-a9", 0x60008000, 0x60009000, "^([rd][0-9]+|sp|lr|fpscr)$", {0x70, 0xbe, 0x20, 0xe1},
    NULL};

#define ARM_START                                                                                  \
    "\x0f\x06\xa0\xe3\x50\x0f\x01\xee"                                   /* CPACR opens the FPU */ \
    "\x01\x01\xa0\xe3\x10\x0a\xe8\xee"                                   /* and so does FPEXC */
#define ARM_JUMP(low) low "\x00\x08\xe3\x00\x00\x46\xe3\x10\xff\x2f\xe1" /* movw, movt, bx */

static const struct instruction_set aarch64 = {
    "neoverse-n1", 0x40028000, 0x40029000, "^([xv][0-9]+|sp|fpcr)$", {0, 0, 0x20, 0xd4}, NULL};

/* Opens the FPU, and returns to the code at the level that SPSR_EL1 names. */
#define AARCH64_START(spsr)                                        \
    "\x00\x06\xa0\xd2\x40\x10\x18\xd5" /* CPACR_EL1 */             \
    "\xc0\xff\x03\x10\x20\x40\x18\xd5" /* adr, and ELR_EL1 */ spsr \
    "\x00\x80\xd2\x00\x40\x18\xd5\xe0\x03\x9f\xd6"

static const struct instruction_set mips = {
    "mips34k", 0x80008000, 0x80009000, "^([rf][0-9]+|lo|hi)$", {0, 0, 0, 0x0d}, NULL};

/* Sets the upper half of Status, and jumps. */
#define MIPS_START(status) "\x3c\x08" status "\x40\x88\x60\x00\x08\x00\x20\x00\x00\x00\x00\x00"

/* Half are compressed. The others have a major opcode of 32 bits, and often a low funct7. */
static void encode_riscv(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING])
{
    uint32_t word = (key >> 3 & 0x1f) << 2 | 3 | (key & 7) << 12 | (key >> 8 & 0x7f) << 25 |
                    (fields(prng, 5) << 5 & 0x01ff8f80);
    word &= prng_below(prng, 2) != 0 ? UINT32_MAX : 0x43ffffff;
    word = (key >> 15 & 1) != 0 ? word : (prng_bits(prng) & 0xfffc) | prng_below(prng, 3);
    memcpy(bytes, &word, sizeof word);
}

#define RISCV(machine)                                                                   \
    {                                                                                    \
        machine, 0x80008000, 0x80009000, "^([xf][0-9]+|fcsr)$", {0x73, 0, 0x10, 0}, NULL \
    }

static const struct instruction_set rv64 = RISCV("rv64");
static const struct instruction_set rv32 = RISCV("rv32");

/* Sets mstatus.FS, and jumps. */
#define RISCV_START "\xb7\x22\x00\x00\x73\xa0\x02\x30\x6f\x70\x90\x7f"

#define CODE(text) text, sizeof(text) - 1

static const struct mode modes[] = {
    {"x86-real", &x86, CODE(X86_START X86_REAL), encode_x86},
    {"x86-virtual", &x86, CODE(X86_START X86_VIRTUAL_8086), encode_x86},
    {"x86-16", &x86, CODE(X86_START X86_JUMP("\x18")), encode_x86},
    {"x86-32", &x86, CODE(X86_START X86_JUMP("\x08")), encode_x86},
    {"x86-user", &x86, CODE(X86_START X86_RING_3), encode_x86},
    {"x86-64", &x86, CODE(X86_START X86_LONG X86_JUMP("\x20")), encode_x86},
    {"avx-16", &x86_avx, CODE(X86_START X86_AVX X86_JUMP("\x18")), encode_vex},
    {"avx-64", &x86_avx, CODE(X86_START X86_AVX X86_LONG X86_JUMP("\x20")), encode_vex},
    {"arm", &arm, CODE(ARM_START ARM_JUMP("\x00")), encode_arm},
    {"thumb", &arm, CODE(ARM_START ARM_JUMP("\x01")), encode_thumb},
    {"aarch64", &aarch64, CODE(AARCH64_START("\xa0")), encode_aarch64},
    {"aarch64-user", &aarch64, CODE(AARCH64_START("\x00")), encode_aarch64},
    {"mips", &mips, CODE(MIPS_START("\x21\x00")), encode_mips},
    {"mips-wide-fpu", &mips, CODE(MIPS_START("\x25\x00")), encode_mips},
    {"rv64", &rv64, CODE(RISCV_START), encode_riscv},
    {"rv32", &rv32, CODE(RISCV_START), encode_riscv},
};

const struct mode *mode_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(modes); i++) {
        if (strcmp(modes[i].name, name) == 0) {
            return &modes[i];
        }
    }
    return NULL;
}
