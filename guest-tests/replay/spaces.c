/* Does the same work in two address spaces, and then in the first again. */
#include "runtime/counter.h"
#include "runtime/machine.h"

enum { SPACES = 2, TURNS = 100 };

/* The architecture's number for each, for the host to compare with. */
volatile uint64_t spaces[SPACES];

#if defined(__i386__) || defined(__x86_64__)
#include "runtime/x86/paging.h"

static struct address_space tables[SPACES];

static uint64_t create_space(uint32_t space)
{
    tables[space] = space_create(X86_IS_64_BIT ? PAGING_LONG : PAGING_32);
    return (uintptr_t)tables[space].root;
}

static void enter_space(uint32_t space)
{
    space_enter(tables[space]);
}

#elif defined(__aarch64__)
#include "runtime/aarch64/aarch64.h"

enum { GIGABYTE = 1 << 30, OPEN_BLOCK = 0x401, TCR_4_GIGABYTES = 32, SCTLR_M = 1 };

static _Alignas(0x1000) volatile uint64_t blocks[] = {OPEN_BLOCK, GIGABYTE | OPEN_BLOCK, 0, 0};

/* The two share their table, and differ in the ASID. */
static uint64_t create_space(uint32_t space)
{
    return (uint64_t)(space + 1) << 48 | (uintptr_t)blocks;
}

static void enter_space(uint32_t space)
{
    write_system(ttbr0_el1, create_space(space));
    write_system(tcr_el1, TCR_4_GIGABYTES);
    write_system(sctlr_el1, read_system(sctlr_el1) | SCTLR_M);
}

#elif defined(__arm__)
#include "runtime/arm/arm.h"

#define CP15_CONTEXTIDR "c13, c0, 1"

enum { SECTIONS = 4096, SECTION_SHIFT = 20, OPEN_SECTION = 0xc02 };
enum { SCTLR_M = 1, DOMAIN_0_CLIENT = 1 };

static _Alignas(0x4000) volatile uint32_t sections[SECTIONS];

/* The two share their table, and differ in the ASID. */
static uint64_t create_space(uint32_t space)
{
    for (uint32_t i = 0; i < SECTIONS; i++) {
        sections[i] = i << SECTION_SHIFT | OPEN_SECTION;
    }
    return (uint64_t)(space + 1) << 48 | (uintptr_t)sections;
}

static void enter_space(uint32_t space)
{
    write_cp15(CP15_CONTEXTIDR, 0x4200 | (space + 1));
    write_cp15(CP15_TTBR0, sections);
    write_cp15(CP15_DACR, DOMAIN_0_CLIENT);
    write_cp15(CP15_SCTLR, read_cp15(CP15_SCTLR) | SCTLR_M);
}

#elif defined(__riscv)
#include "runtime/riscv/riscv.h"

/* M mode goes by no table, but satp names the address space all the same. */
static uint64_t create_space(uint32_t space)
{
    return TOP_BIT | (0x80100 + space);
}

static void enter_space(uint32_t space)
{
    write_csr(satp, spaces[space]);
}

#else
#ifdef __mips__
#include "runtime/mips/mips.h"
#define write_entry_high(value) write_cp0(CP0_ENTRYHI, value)
#else
#include "runtime/avr32/avr32.h"
#define write_entry_high(value) write_system(SYSREG_TLBEHI, value)
#endif

static uint64_t create_space(uint32_t space)
{
    return space + 1;
}

static void enter_space(uint32_t space)
{
    write_entry_high(0x40000000 | (space + 1)); /* a page's address, and the ASID */
}
#endif

static void ignore(struct trap *trap)
{
    (void)trap;
}

int main(void)
{
    static volatile uint32_t sum;
    trap_set_handler(TRAP_SYSTEM_CALL, ignore);
    for (uint32_t space = 0; space < SPACES; space++) {
        spaces[space] = create_space(space);
    }
    for (volatile uint32_t round = 0; round <= SPACES; round++) {
        enter_space(round % SPACES);
        for (uint32_t turn = 0; turn < TURNS; turn++) {
            sum = sum * 3 + turn;
        }
        system_call(round);
        counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_MASKABLE);
    }
    return 0;
}
