/* A made-up machine, whose stream a test writes by hand. It stands in for libpmusim, and its
 * instructions are 4 bytes long. */
#ifndef TOOLS_ANALYSIS_VERIFY_TESTS_STREAM_H
#define TOOLS_ANALYSIS_VERIFY_TESTS_STREAM_H

#include "guest-tests/claims/pmusim-claims.h"
#include "tools/analysis/verify/verify.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define EVENT(name) PMUSIM_EVENT_BIT(PMUSIM_##name)
#define TALLY(...) ((struct verify_tally){__VA_ARGS__})
#define SETTINGS(...) ((struct pmusim_counter_settings){__VA_ARGS__})
#define STREAM_TEST(name) cmocka_unit_test_setup_teardown(name, stream_set_up, stream_tear_down)

enum {
    ENTRY = 0x1000,
    HANDLER = 0xf000,
    STACK = 0x800000,
    MESSAGE = 0x140, /* where messages are put, and the arrays that they point to */
    ARRAY = 0x200,
    PMU_VECTOR = 0xf0,
    TIMER_VECTOR = 0x20,
};

struct pmusim {
    /* A test may change these at any time. */
    uint64_t pc;
    uint64_t sp;
    enum pmusim_level level;
    struct pmusim_origin origin;
    bool interrupt_due;
    bool big_endian;
    bool link_register; /* calls and traps leave the stack pointer alone */
    uint32_t pointer_size;
    struct pmusim_stats stats;

    bool stop_requested;
    struct pmusim_counter_settings settings[PMUSIM_MAX_COUNTERS];
    struct verifier *verifier;
    struct pmusim_observer observer;
    uint8_t ram[0x1000];
};

int stream_set_up(void **state);
int stream_tear_down(void **state);

/* Replaces the verifier with a new one. */
void attach(struct pmusim *m, uint32_t skid_min, uint32_t skid_max);

/* The same, on a machine that is back at reset. */
void reset(struct pmusim *m);

uint64_t retired(const struct pmusim *m);

/* Instructions. Each call returns its return address. */
void run(struct pmusim *m, uint64_t instructions);
void run_with(struct pmusim *m, pmusim_event_set events, uint64_t loads, uint64_t stores);
void run_with_penalty(struct pmusim *m, uint64_t cycles);
void cut_short(struct pmusim *m, uint64_t loads);
void store(struct pmusim *m, uint64_t address, uint32_t value);
void jump(struct pmusim *m, uint64_t target);
uint64_t call(struct pmusim *m, uint64_t target);
void return_to(struct pmusim *m, uint64_t target);

/* Traps. A handler runs in the kernel, on the same stack unless it came from user mode. */
struct context {
    uint64_t pc;
    uint64_t sp;
    enum pmusim_level level;
};

struct context interrupt(struct pmusim *m, uint32_t vector);
struct context fault(struct pmusim *m);
struct context system_call(struct pmusim *m);
void resume(struct pmusim *m, struct context context);
void halt(struct pmusim *m);

/* The PMU. Left at 0, `width` is 40 and `levels` is all of them. */
void set_up(struct pmusim *m, uint32_t counter, struct pmusim_counter_settings settings);
void write_counter(struct pmusim *m, uint32_t counter, int64_t value);
void read_counter(struct pmusim *m, uint32_t counter, uint64_t value);
void record(struct pmusim *m, enum pmusim_pmu_action action, uint32_t counter);

/* Has a counter of instructions overflow on one that it runs, and then stay out of the way. */
void overflow(struct pmusim *m, uint32_t counter);

/* Messages. Sending one takes a single instruction, the store of the bell. */
struct request {
    enum pmusim_message_type type;
    uint64_t arguments[PMUSIM_MESSAGE_ARGUMENTS];
    enum pmusim_expect expect;
};

#define SEND(m, kind, expectation, ...) \
    send_message(                       \
        m, (struct request){PMUSIM_MESSAGE_##kind, {__VA_ARGS__}, PMUSIM_EXPECT_##expectation})

/* A list of addresses and its length, as two arguments. */
#define WORDS(...)                   \
    (const uint64_t[]){__VA_ARGS__}, \
        (uint32_t)(sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

void put_message(struct pmusim *m, uint64_t address, struct request request);
void send_message(struct pmusim *m, struct request request);
void put_array(struct pmusim *m, const uint64_t *words, uint32_t count);

/* Verdicts. Both finish the run. */
const struct verify_results *results(const struct pmusim *m);
void assert_passes(struct pmusim *m, enum verify_kind kind, struct verify_tally tally);
void assert_fails(struct pmusim *m, const char *what, uint64_t instruction, const char *expected,
                  const char *found);

#endif
