/* A made-up machine that says whatever a test wants, for rules that no one chip can show. */
#ifndef SIM_LINT_TESTS_SCRIPT_H
#define SIM_LINT_TESTS_SCRIPT_H

#include "sim/lint/view.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SCRIPT_COUNTERS = 32, SCRIPT_START = 0x1000, SCRIPT_HANDLER = 0x9000 };

struct script {
    struct pmusim_lint *lint;
    struct pmusim_observer observer;
    struct pmusim_totals totals;
    uint64_t pc; /* of the last instruction; "pc+N" describes SCRIPT_START + N */
    struct pmusim_origin origin;
    struct pmusim_counter_settings settings[SCRIPT_COUNTERS];
};

int script_setup(void **state);
int script_teardown(void **state);

#define LINT_TEST(name) cmocka_unit_test_setup_teardown(name, script_setup, script_teardown)

/* Retires instructions in kernel mode. */
void run(struct script *script, uint64_t instructions);

/* An instruction that writes a register. Its effects are the calls that follow. */
void write_register(struct script *script, const char *name);

/* Effects. A counter has 32 bits and counts instructions, whatever its event code. */
void set_up(struct script *script, uint32_t counter, uint32_t event_code, enum pmusim_idle idle,
            bool interrupts);
void emit(struct script *script, enum pmusim_pmu_action action, uint32_t counter, uint64_t value);

/* Whole instructions. */
void control(struct script *script, uint32_t counter, uint32_t event_code, enum pmusim_idle idle,
             bool interrupts);
void write_counter(struct script *script, uint32_t counter, int32_t value);
void read_counter(struct script *script, uint32_t counter);
void clear_flag(struct script *script, uint32_t counter);

/* An overflow, and what became of its request. */
void overflow(struct script *script, uint32_t counter, enum pmusim_pmu_action delivery);

/* Enters the handler of the PMU's interrupt, from kernel code that would go on at `pc`. */
void interrupt(struct script *script, uint64_t pc);

/* These end the run. `only_finding` fails the test unless there is exactly one, with that text. */
void expect_silence(struct script *script);
const struct pmusim_finding *only_finding(struct script *script, enum pmusim_finding_kind kind,
                                          const char *part_of_text);

#endif
