/* Counts stay exact when translations are thrown away because there are too many. */
#include "pmusim/pmusim.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>

#include <cmocka.h>

enum { CODE_BUFFER_KIB = 64 << 10 };

static void check_copies(const char *guest, uint64_t copies, uint64_t stores_in_a_copy)
{
    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(&(struct pmusim_options){.guest = guest}, &error);
    assert_non_null(machine);
    struct pmusim_result result = pmusim_run(machine, PMUSIM_NO_LIMIT);
    assert_string_equal(result.report, "");
    assert_int_equal(result.exit_code, 2 * copies);

    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    assert_int_equal(stats.totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_KERNEL], 13 + 2 * 4 * copies);
    assert_int_equal(stats.totals.count[PMUSIM_STORES][PMUSIM_KERNEL],
                     copies + 3 + 2 * stores_in_a_copy * copies);
    pmusim_destroy(machine);
}

static void a_guest_may_overflow_the_code_buffer(void **state)
{
    (void)state;
    check_copies(GUEST_DIRECTORY "/code_bulky.elf", 200000, 8);

    /* The buffer's pages are touched only as they are filled. */
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    assert_true(usage.ru_maxrss > CODE_BUFFER_KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_guest_may_overflow_the_code_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
