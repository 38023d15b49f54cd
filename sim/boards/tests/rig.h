/* A board by itself, driven as a machine drives it. */
#ifndef SIM_BOARDS_TESTS_RIG_H
#define SIM_BOARDS_TESTS_RIG_H

#include "sim/boards/pc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define APIC_PAGE UINT64_C(0xfee00000)

enum {
    TPR = 0x080,
    PPR = 0x0a0,
    EOI = 0x0b0,
    SVR = 0x0f0,
    ESR = 0x280,
    ICR = 0x300,
    TIMER = 0x320,
    LVTPC = 0x340,
    LINT0 = 0x350,
    INITIAL_COUNT = 0x380,
    CURRENT_COUNT = 0x390,
    DIVIDE = 0x3e0,

    NMI_MODE = 0x400,
    MASKED = 0x10000,
    PERIODIC = 0x20000,
    TO_SELF = 0x40000,
    DIVIDE_BY_1 = 0xb,
};

enum { RIG_CPUS = 2 }; /* `host.cpu` says which one a test acts as */

#define CPU_IS_OFF UINT64_MAX

struct rig {
    struct board_host host;
    const char *input;
    int32_t after_input; /* what the console answers once `input` is used up */
    uint32_t fetches;
    uint32_t idle_fetches;
    uint32_t warnings;
    uint32_t exit_code;
    uint64_t entries[RIG_CPUS]; /* where each was started, or CPU_IS_OFF */
    char output[64];
    const struct board_model *model;
    void *board;
};

/* rig_tear_down frees it. */
struct rig *rig_create(const struct board_model *model, const void *config);

/* These fail the test unless the access succeeds. */
uint64_t rig_load(struct rig *rig, enum pmusim_space space, uint64_t address, uint32_t size);
void rig_store(struct rig *rig, enum pmusim_space space, uint64_t address, uint32_t size,
               uint64_t value);

/* Each test gets a rig, with a Pentium III's board, as its state. */
#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)
int rig_set_up(void **state);
int rig_tear_down(void **state);

uint8_t port_in(struct rig *rig, uint16_t port);
void port_out(struct rig *rig, uint16_t port, uint8_t value);
uint32_t apic_in(struct rig *rig, uint32_t offset);
void apic_out(struct rig *rig, uint32_t offset, uint32_t value);

/* Starts IRQ 0 in mode 2. */
void start_pit(struct rig *rig, uint16_t count);

/* These two return the next deadline. */
uint64_t run_until(struct rig *rig, uint64_t now);
uint64_t halt(struct rig *rig, uint32_t open_lines);

uint32_t lines(const struct rig *rig);

/* Acknowledges a line, which must be up. */
struct pmusim_interrupt take(struct rig *rig, uint32_t line);

#endif
