/* What a profile holds that none of its formats shows. */
#include "tools/analysis/report/collector.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const struct site *first_site_of(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->function_count; i++) {
        if (strcmp(profile->functions[i]->name, name) == 0) {
            return profile->functions[i]->sites[0];
        }
    }
    fail_msg("%s has not run", name);
    return NULL;
}

/* The guest starts with ASID 0, and makes its first system call with ASID 1. */
static void a_site_has_the_address_space_of_its_first_run(void **state)
{
    (void)state;
    const enum pmusim_engine engines[] = {PMUSIM_ENGINE_FAST, PMUSIM_ENGINE_STEP};
    for (size_t i = 0; i < sizeof engines / sizeof engines[0]; i++) {
        struct pmusim_error error;
        struct pmusim *machine =
            pmusim_create(&(struct pmusim_options){.guest = GUEST, .engine = engines[i]}, &error);
        assert_non_null(machine);
        struct collector *collector =
            collector_attach(machine, &(struct collector_options){0}, &error);
        assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_GUEST);
        const struct profile *profile = collector_finish(collector);
        assert_int_equal(first_site_of(profile, "main")->origin.address_space, 0);
        assert_int_equal(first_site_of(profile, "ignore")->origin.address_space, 1);
        collector_destroy(collector);
        pmusim_destroy(machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_site_has_the_address_space_of_its_first_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
