/* Claims: how a guest tells `pmusim run --verify` what its profiler believes.
 *
 * Copy this header into any guest. It needs only <stdint.h>, and works on every instruction set,
 * word size and byte order, at any privilege level, and in stripped files. A claim is a few dozen
 * stores to the caller's own stack, so it is reentrant, and does nothing without --verify, under
 * another emulator or on hardware. docs/guide/verify.md has examples and the exact rules. */
#ifndef PMUSIM_CLAIMS_H
#define PMUSIM_CLAIMS_H

#include <stdint.h>

/* Lets a failure name the source line of the claim, and not one of this file. */
#ifdef __clang__
#define PMUSIM_CALLERS_LINE nodebug
#else
#define PMUSIM_CALLERS_LINE artificial
#endif

/* Always inlined, so that a claim adds no call, branch or frame to what it describes. */
#define PMUSIM_CLAIM_FUNCTION \
    static inline             \
        __attribute__((always_inline, no_instrument_function, unused, PMUSIM_CALLERS_LINE))

enum pmusim_expect {
    PMUSIM_EXPECT_RIGHT,  /* the run fails if the claim is wrong */
    PMUSIM_EXPECT_WRONG,  /* a known bug: the run fails if the claim is right */
    PMUSIM_EXPECT_EITHER, /* wrong claims are only tallied */
};

/* Events, as a bit set that stands for their sum. */
enum {
    PMUSIM_OF_INSTRUCTIONS = 1 << 0,
    PMUSIM_OF_CYCLES = 1 << 1,
    PMUSIM_OF_BRANCHES = 1 << 2,
    PMUSIM_OF_TAKEN_BRANCHES = 1 << 3,
    PMUSIM_OF_CALLS = 1 << 4,
    PMUSIM_OF_RETURNS = 1 << 5,
    PMUSIM_OF_LOADS = 1 << 6,
    PMUSIM_OF_STORES = 1 << 7,
    PMUSIM_OF_EXCEPTIONS = 1 << 8,
    PMUSIM_OF_INTERRUPTS = 1 << 9,
};

/* Privilege levels, as a bit set. */
enum {
    PMUSIM_IN_USER = 1 << 0,
    PMUSIM_IN_KERNEL = 1 << 1,
    PMUSIM_IN_SUPERVISOR = 1 << 2,
    PMUSIM_IN_EXCEPTION = 1 << 3,
    PMUSIM_IN_ANY_LEVEL = 0xf,
};

enum {
    PMUSIM_MARKS = 16,        /* marks are numbered from 0 */
    PMUSIM_TIMER_SOURCE = 31, /* any lower source of samples is the counter of that number */
    PMUSIM_ANY_VECTOR = 0x7fffffff,
};

/* The source of a counter's samples. It is the counter's number, except that 31 is the timer's, so
 * counter 31 is source 32. */
#define PMUSIM_COUNTER_SOURCE(counter) ((counter) == 31 ? 32 : (counter))

struct pmusim_branch_record {
    uintptr_t from;
    uintptr_t to;
};

/* The channel. A message is 64 aligned bytes of 32-bit words in the guest's byte order, and the
 * store of PMUSIM_BELL to its first word sends it. The key and the message's own address tell it
 * from a spilled or copied bell, and the key is wiped afterwards. */

#define PMUSIM_BELL UINT32_C(0x9d5c1a17)
#define PMUSIM_KEY UINT32_C(0x6be3f24d)

enum pmusim_message_type {
    PMUSIM_MESSAGE_MARK = 1,
    PMUSIM_MESSAGE_MARK_AT_READ,
    PMUSIM_MESSAGE_COUNT,
    PMUSIM_MESSAGE_COUNTER,
    PMUSIM_MESSAGE_SAMPLING_BEGIN,
    PMUSIM_MESSAGE_SAMPLING_END,
    PMUSIM_MESSAGE_SAMPLE,
    PMUSIM_MESSAGE_BACKTRACE,
    PMUSIM_MESSAGE_CALLERS,
    PMUSIM_MESSAGE_ARCS_BEGIN,
    PMUSIM_MESSAGE_ARCS_END,
    PMUSIM_MESSAGE_ARC,
    PMUSIM_MESSAGE_NO_MORE_ARCS,
    PMUSIM_MESSAGE_BRANCHES,
    PMUSIM_MESSAGE_TIME,
    PMUSIM_MESSAGE_THREAD_SAMPLE,
};

enum { PMUSIM_MESSAGE_ARGUMENTS = 5 };

struct pmusim_message {
    uint32_t bell;
    uint32_t key;
    uint32_t address; /* the low 32 bits, inverted */
    uint32_t type;
    uint32_t expect;
    uint32_t pointer_size;
    uint32_t arguments[PMUSIM_MESSAGE_ARGUMENTS][2]; /* low word, high word */
};

PMUSIM_CLAIM_FUNCTION void pmusim_set_argument(volatile uint32_t *words, uint64_t value)
{
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value / 0x100000000U);
}

PMUSIM_CLAIM_FUNCTION void pmusim_send(enum pmusim_message_type type, enum pmusim_expect expect,
                                       uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e)
{
    /* Aligned by hand, since not every compiler can align a stack, so that it is in one page. */
    uint32_t space[2 * sizeof(struct pmusim_message) / sizeof(uint32_t)];
    uintptr_t padding = (0 - (uintptr_t)space) % sizeof(struct pmusim_message);
    volatile struct pmusim_message *message =
        (volatile struct pmusim_message *)(space + padding / sizeof(uint32_t));

    message->address = ~(uint32_t)(uintptr_t)message;
    message->type = (uint32_t)type;
    message->expect = (uint32_t)expect;
    message->pointer_size = sizeof(uintptr_t);
    pmusim_set_argument(message->arguments[0], a);
    pmusim_set_argument(message->arguments[1], b);
    pmusim_set_argument(message->arguments[2], c);
    pmusim_set_argument(message->arguments[3], d);
    pmusim_set_argument(message->arguments[4], e);
    message->key = PMUSIM_KEY;

    /* The barriers keep the arrays that a message points to, and the measured code, in place. */
    __asm__ volatile("" : : "r"(space) : "memory");
    message->bell = PMUSIM_BELL;
    message->key = 0;
    __asm__ volatile("" : : "r"(space) : "memory");
}

/* Marks and counts. */

/* Sets a mark, or moves it, to this moment. */
PMUSIM_CLAIM_FUNCTION void pmusim_mark(uint32_t mark)
{
    pmusim_send(PMUSIM_MESSAGE_MARK, PMUSIM_EXPECT_RIGHT, mark, 0, 0, 0, 0);
}

/* Sets a mark at the guest's next read of a counter. Between two of these, counts are exact. */
PMUSIM_CLAIM_FUNCTION void pmusim_mark_at_read(uint32_t mark, uint32_t counter)
{
    pmusim_send(PMUSIM_MESSAGE_MARK_AT_READ, PMUSIM_EXPECT_RIGHT, mark, counter, 0, 0, 0);
}

/* Between two marks there were `count` of these events at these levels, give or take `slack`. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_count(uint32_t from_mark, uint32_t to_mark, uint32_t events,
                                              uint32_t levels, uint64_t count, uint64_t slack,
                                              enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_COUNT, expect, from_mark, to_mark, (uint64_t)levels << 32 | events,
                count, slack);
}

/* Between two marks a counter advanced by `count`, give or take `slack`, however often it wrapped
 * or was written. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_counter(uint32_t from_mark, uint32_t to_mark,
                                                uint32_t counter, uint64_t count, uint64_t slack,
                                                enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_COUNTER, expect, from_mark, to_mark, counter, count, slack);
}

/* Between two marks this many cycles passed, give or take `slack`, halted ones included. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_time(uint32_t from_mark, uint32_t to_mark, uint64_t cycles,
                                             uint64_t slack, enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_TIME, expect, from_mark, to_mark, 0, cycles, slack);
}

/* Samples and backtraces. */

/* From here on, each overflow of the counter must give exactly one sample. PMUSIM_EXPECT_WRONG
 * says that at least one will be lost or duplicated before pmusim_sampling_end. */
PMUSIM_CLAIM_FUNCTION void pmusim_counter_sampling_begin(uint32_t counter,
                                                         enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_SAMPLING_BEGIN, expect, counter, 0, 0, 0, 0);
}

/* The same for each interrupt with this vector, or PMUSIM_ANY_VECTOR, that is not the PMU's. */
PMUSIM_CLAIM_FUNCTION void pmusim_timer_sampling_begin(uint32_t vector, enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_SAMPLING_BEGIN, expect, PMUSIM_TIMER_SOURCE, vector, 0, 0, 0);
}

PMUSIM_CLAIM_FUNCTION void pmusim_sampling_end(uint32_t source)
{
    pmusim_send(PMUSIM_MESSAGE_SAMPLING_END, PMUSIM_EXPECT_RIGHT, source, 0, 0, 0, 0);
}

/* In a handler: the interrupted code was about to run the instruction at `pc`. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_sample(uint32_t source, uintptr_t pc,
                                               enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_SAMPLE, expect, source, pc, 0, 0, 0);
}

/* Anywhere: another hardware thread of this CPU has left off before the instruction at `pc`. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_thread_sample(uint32_t thread, uintptr_t pc,
                                                      enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_THREAD_SAMPLE, expect, thread, pc, 0, 0, 0);
}

/* In a handler: `frames` holds the interrupted PC, then the return addresses, innermost first.
 * None may be missing from the end unless `depth` has reached `capacity`. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_backtrace(const uintptr_t *frames, uint32_t depth,
                                                  uint32_t capacity, enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_BACKTRACE, expect, (uintptr_t)frames, depth, capacity, 0, 0);
}

/* Anywhere: the same for the function that makes the claim, from its own return address on. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_callers(const uintptr_t *frames, uint32_t depth,
                                                uint32_t capacity, enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_CALLERS, expect, (uintptr_t)frames, depth, capacity, 0, 0);
}

/* Call arcs. */

/* Counts arcs from zero. `hook` is the address of mcount or its like, and an arc is what that
 * sees: from the instrumented function's return address to the hook's own. If `hook` is 0, every
 * call is an arc, from its return address to its target. */
PMUSIM_CLAIM_FUNCTION void pmusim_arcs_begin(uintptr_t hook)
{
    pmusim_send(PMUSIM_MESSAGE_ARCS_BEGIN, PMUSIM_EXPECT_RIGHT, hook, 0, 0, 0, 0);
}

/* Stops counting arcs, and keeps the counts. */
PMUSIM_CLAIM_FUNCTION void pmusim_arcs_end(void)
{
    pmusim_send(PMUSIM_MESSAGE_ARCS_END, PMUSIM_EXPECT_RIGHT, 0, 0, 0, 0, 0);
}

PMUSIM_CLAIM_FUNCTION void pmusim_claim_arc(uintptr_t from, uintptr_t to, uint64_t count,
                                            enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_ARC, expect, from, to, count, 0, 0);
}

/* Every arc that was counted has been claimed. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_no_more_arcs(enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_NO_MORE_ARCS, expect, 0, 0, 0, 0, 0);
}

/* Branch records. */

/* Some time after the mark, these branches were taken, oldest first, and no other at these levels
 * came between them. Traps and returns from them may be listed or left out. */
PMUSIM_CLAIM_FUNCTION void pmusim_claim_branches(uint32_t since_mark, uint32_t levels,
                                                 const struct pmusim_branch_record *branches,
                                                 uint32_t count, enum pmusim_expect expect)
{
    pmusim_send(PMUSIM_MESSAGE_BRANCHES, expect, since_mark, levels, (uintptr_t)branches, count, 0);
}

#endif
