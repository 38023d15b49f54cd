/* On every machine, the links that a PMU states agree with what its counters do. */
#include "pmusim/chip.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WRITES = 1500, MOST_REGISTERS = 1024 };

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 32;
}

static void check_counter(const char *machine, struct pmusim_chip *chip, size_t index,
                          const struct pmusim_counter *counter)
{
    struct pmusim_chain chain;
    assert_true(pmusim_chip_chain(chip, index, &chain));
    for (size_t i = 0; i < chain.count; i++) {
        assert_non_null(chain.links[i].name);
    }
    const struct pmusim_counter_settings *settings = &counter->settings;
    bool is_running = settings->idle == PMUSIM_IDLE_NONE;
    bool may_run = pmusim_chain_broken(&chain, PMUSIM_STAGE_EVENT, PMUSIM_STAGE_ENABLE) == NULL;
    bool may_interrupt =
        pmusim_chain_broken(&chain, PMUSIM_STAGE_INTERRUPT, PMUSIM_STAGE_INTERRUPT) == NULL;
    const char *fault = NULL;
    if (pmusim_chain_find(&chain, PMUSIM_STAGE_COUNT) == NULL) {
        fault = "has no COUNT link";
    } else if (may_run != is_running && settings->idle != PMUSIM_IDLE_UNMODELLED_EVENT) {
        fault = is_running ? "runs although a link is broken" : "is idle with no broken link";
    } else if (is_running && may_interrupt != settings->interrupts) {
        fault = "disagrees with its INTERRUPT links";
    }
    if (fault != NULL) {
        fail_msg("%s: counter %zu %s", machine, index, fault);
    }
}

static void check_machine(const char *machine)
{
    struct pmusim_error error;
    struct pmusim_chip *chip = pmusim_chip_create(machine, (struct pmusim_log){0}, &error);
    assert_non_null(chip);
    uint64_t addresses[MOST_REGISTERS];
    size_t count = 0;
    struct pmusim_pmu_register found;
    for (; count < MOST_REGISTERS && pmusim_chip_register(chip, count, &found); count++) {
        addresses[count] = found.address;
    }
    uint64_t seed = 1;
    for (uint32_t i = 0; i < WRITES && count != 0; i++) {
        uint64_t value = next_random(&seed);
        value &= i % 2 == 0 ? next_random(&seed) : UINT64_MAX;
        value |= i % 3 == 0 ? next_random(&seed) << 32 : 0;
        pmusim_chip_write(chip, addresses[next_random(&seed) % count], i % 7 != 0 ? value : 0);
        struct pmusim_counter counter;
        for (size_t index = 0; pmusim_chip_counter(chip, index, &counter); index++) {
            check_counter(machine, chip, index, &counter);
        }
    }
    pmusim_chip_destroy(chip);
}

static void links_agree_with_the_settings_after_random_writes(void **state)
{
    (void)state;
    struct pmusim_machine_info info;
    for (size_t i = 0; pmusim_machine_info(i, &info); i++) {
        check_machine(info.name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_agree_with_the_settings_after_random_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
