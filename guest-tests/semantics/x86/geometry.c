/* Strided walks and branch patterns, measured through the counters, give what the rules and the
 * sizes in docs/reference/timing.md predict. The sizes come on the command line. */
#include "runtime/arguments.h"
#include "semantics/x86/probe.h"

enum { KIB = 1024, MEMORY = 16 << 20 };

enum event { L1_MISSES, L2_MISSES, TLB_MISSES, MISPREDICTS };

/* The Pentium III and the Pentium M have no event for the data TLB. */
static const uint16_t p6_codes[] = {0x45, 0x129, 0, 0xC5};
static const uint16_t core_2_codes[] = {0x140, 0x4129, 0x208, 0xC5};
static const uint16_t ice_lake_codes[] = {0x8D1, 0x10D1, 0x2E08, 0xC5};
static const uint16_t zen_4_codes[] = {0x8060, 0x864, 0xFF45, 0xC3};

static struct {
    uint32_t line, l1, l1_ways, l2, l2_ways, prefetches, tlb, history, returns;
} size;

/* NetBurst counts all of them as replays of what two MSRs tag. */
static void select_replays(enum event event)
{
    enum { CRU_ESCR2 = 0x3CC, MATRIX_VERT = 0x3F2, UOP_TAG = 1 << 24, COUNTER = 12 };
    static const uint32_t tags[][2] = {{0x1, 0x1}, {0x2, 0x1}, {0x4, 0x1}, {0x18000, 0x10}};
    write_msr(MSR_P4_CCCR0 + COUNTER, 0);
    write_msr(MSR_PEBS_ENABLE, UOP_TAG | tags[event][0]);
    write_msr(MATRIX_VERT, tags[event][1]);
    write_msr(CRU_ESCR2, ESCR_EVENT(0x09, 0x1) | ESCR_USR);
    write_msr(MSR_P4_CCCR0 + COUNTER, CCCR_ENABLE | CCCR_ESCR(5) | CCCR_ANY_THREAD);
}

static uint32_t counter_number;

static void select_event(enum event event)
{
    if (x86_chip() == CHIP_NETBURST) {
        counter_number = 12;
        select_replays(event);
        return;
    }
    static const uint16_t *const codes[] = {
        [CHIP_PENTIUM_3] = p6_codes,      [CHIP_PENTIUM_M] = p6_codes, [CHIP_CORE_2] = core_2_codes,
        [CHIP_ICE_LAKE] = ice_lake_codes, [CHIP_ZEN_4] = zen_4_codes,
    };
    write_msr(x86_chip() == CHIP_ZEN_4 ? MSR_AMD_EVNTSEL0 : MSR_EVNTSEL0,
              codes[x86_chip()][event] | EVNTSEL_USR | EVNTSEL_EN);
}

struct walk {
    uint32_t start, stride, steps;
    uint32_t laps_before; /* that are not counted */
    uint32_t counter;
};

/* Returns the count over one lap. Between the two reads there is no other access to memory. */
static uintptr_t walk_in_user_mode(uintptr_t argument)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an argument is a number */
    const struct walk *walk = (const struct walk *)argument;
    uint32_t laps = walk->laps_before + 1;
    uint32_t before = 0;
    __asm__ volatile("movd %[start], %%mm0; movd %[steps], %%mm1; movd %[laps], %%mm2\n"
                     "1: rdpmc; mov %%eax, %%edi; movd %%mm0, %%eax; movd %%mm1, %%edx\n"
                     "2: cmpb $0, (%%eax); add %%esi, %%eax; dec %%edx; jnz 2b\n"
                     "movd %%mm2, %%eax; dec %%eax; movd %%eax, %%mm2; jnz 1b\n"
                     "rdpmc; emms"
                     : [laps] "+a"(laps), "=&D"(before)
                     : [start] "m"(walk->start), [steps] "m"(walk->steps), "S"(walk->stride),
                       "c"(walk->counter)
                     : "edx", "memory");
    return laps - before;
}

static uint32_t count_walk(enum event event, uint32_t stride, uint32_t steps, uint32_t laps_before)
{
    select_event(event);
    __asm__ volatile("wbinvd" : : : "memory");
    struct walk walk = {MEMORY, stride, steps, laps_before, counter_number};
    return run_in_user_mode(walk_in_user_mode, (uintptr_t)&walk);
}

static void test_first_level(void)
{
    uint32_t lines = size.l1 / size.line;
    uint32_t way = size.l1 / size.l1_ways;
    tap_equal(count_walk(L1_MISSES, 4, 4096, 0), 4 * 4096 / size.line,
              "a cold walk misses L1 once for each line");
    tap_equal(count_walk(L1_MISSES, size.line, lines, 1), 0, "a second lap that fits never misses");
    tap_equal(count_walk(L1_MISSES, size.line, lines + 1, 1), size.l1_ways + 1,
              "with one line more, all of one set miss");
    tap_equal(count_walk(L1_MISSES, size.line, 2 * lines, 1), 2 * lines,
              "at twice the size, every line does");
    tap_equal(count_walk(L1_MISSES, way, size.l1_ways, 1), 0, "a set holds a line in each way");
    tap_equal(count_walk(L1_MISSES, way, size.l1_ways + 1, 1), size.l1_ways + 1, "and no more");
}

static void test_second_level(void)
{
    enum { PAGES = 20 };
    uint32_t lines = PAGES * PAGE_SIZE / size.line;
    uint32_t way = size.l2 / size.l2_ways;
    tap_equal(count_walk(L2_MISSES, size.line, lines, 0), size.prefetches ? 2 * PAGES : lines,
              "a cold walk misses L2 on each line, or with a prefetcher twice in a page");
    tap_equal(count_walk(L2_MISSES, 2 * size.line, lines, 0), lines,
              "a stride of two lines defeats the prefetcher");
    uint32_t strides = size.l2 / (8 * size.line);
    tap_equal(count_walk(L2_MISSES, 8 * size.line, strides, 2), 0, "a later lap that fits hits L2");
    tap_equal(count_walk(L2_MISSES, way, size.l2_ways + 1, 1), size.l2_ways + 1,
              "one line more than a set holds always misses");
}

static void test_tlb(void)
{
    tap_equal(count_walk(TLB_MISSES, PAGE_SIZE, size.tlb, 1), 0, "the TLB holds its pages");
    tap_equal(count_walk(TLB_MISSES, PAGE_SIZE, 2 * size.tlb, 1), 2 * size.tlb,
              "and twice as many always miss");
}

/* Each takes its argument in EDX. The wrapper runs it many times in straight code, so that no other
 * branch is hard to predict, and counts the last 8 runs. */
#define PATTERN(name, code)                                               \
    ASSEMBLE(name##_once, code);                                          \
    ASSEMBLE(name,                                                        \
             "push %ebx; push %esi; mov 12(%esp), %ebx; xor %esi, %esi\n" \
             ".rept 16; mov %ebx, %edx; call " #name "_once; .endr\n"     \
             "mov pattern_counter, %ecx; rdpmc; push %eax\n"              \
             ".rept 8; mov %ebx, %edx; call " #name "_once; .endr\n"      \
             "mov pattern_counter, %ecx; rdpmc; pop %ecx; sub %ecx, %eax; pop %esi; pop %ebx")

uint32_t pattern_counter;

PATTERN(loop, "1: dec %edx; jnz 1b");
PATTERN(alternating, "xor $1, %esi; jz 1f; nop; 1:");
PATTERN(indirect, "xor %edx, %esi; lea 1f(%esi), %eax; jmp *%eax; 1: nop");

/* EDX calls, each of the next, and as many returns, with no other branch. */
PATTERN(nested, "imul $-6, %edx; add $2f, %edx; jmp *%edx\n"
                ".rept 48; call .+6; ret; .endr; 2:");

static uint32_t count_pattern(guest_function *pattern, uint32_t argument)
{
    select_event(MISPREDICTS);
    pattern_counter = counter_number;
    return run_in_user_mode(pattern, argument);
}

static void test_predictor(void)
{
    tap_equal(count_pattern(loop, size.history + 1), 0, "a loop that fits the history is learnt");
    tap_equal(count_pattern(loop, size.history + 2), 8, "one turn more mispredicts each exit");
    tap_equal(count_pattern(loop, 1000), 8, "as does a long loop");
    tap_equal(count_pattern(alternating, 0), 0, "an alternating branch is learnt");
    tap_equal(count_pattern(indirect, 0), 0, "an indirect jump goes to its last target");
    tap_equal(count_pattern(indirect, 1), 8, "so two targets in turn are always wrong");
    tap_equal(count_pattern(nested, size.returns - 1), 0,
              "calls that fill the stack return as predicted");
    tap_equal(count_pattern(nested, size.returns + 2), 8 * 3, "and each deeper one does not");
}

int main(void)
{
    size.line = argument_number("line", 0);
    size.l1 = argument_number("l1_kib", 0) * KIB;
    size.l1_ways = argument_number("l1_ways", 0);
    size.l2 = argument_number("l2_kib", 0) * KIB;
    size.l2_ways = argument_number("l2_ways", 0);
    size.prefetches = argument_number("prefetches", 0);
    size.tlb = argument_number("tlb", 0);
    size.history = argument_number("history", 0);
    size.returns = argument_number("returns", 0);
    change_cr4(CR4_PCE, true);

    test_first_level();
    test_second_level();
    if (x86_chip() >= CHIP_NETBURST) {
        test_tlb();
    }
    test_predictor();
    return tap_finish();
}
