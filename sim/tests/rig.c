#include "sim/tests/rig.h"

#include <glob.h>
#include <string.h>

/* By machine. The guests use counters, so they cannot run on a PMU that has no driver. */
static const char *const drivers[] = {
#define MACHINE(name, guests, driver, ...) driver,
#include "sim/machines/machines.def"
#undef MACHINE
};

void on_every_machine(const char *guest, machine_check *check)
{
    char pattern[1024];
    snprintf(pattern, sizeof pattern, "%s/%s.elf", GUEST_DIRECTORY, guest);
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t file = 0; file < files.gl_pathc; file++) {
        size_t checked = 0;
        struct pmusim_machine_info info;
        for (size_t i = 0; pmusim_machine_info(i, &info); i++) {
            if (drivers[i][0] == '\0') {
                continue;
            }
            const struct pmusim_options options = {.guest = files.gl_pathv[file],
                                                   .machine = info.name};
            struct pmusim_error error;
            struct pmusim *machine = pmusim_create(&options, &error);
            if (machine != NULL) {
                pmusim_destroy(machine);
                print_message("%s on %s\n", options.guest + strlen(GUEST_DIRECTORY "/"), info.name);
                check(&options);
                checked++;
            }
        }
        assert_int_not_equal(checked, 0);
    }
    globfree(&files);
}

struct pmusim *create(const struct pmusim_options *options, enum pmusim_engine engine)
{
    struct pmusim_options chosen = *options;
    chosen.engine = engine;
    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(&chosen, &error);
    if (machine == NULL) {
        fail_msg("%s", error.message);
    }
    return machine;
}

uint64_t address_of(struct pmusim *machine, const char *symbol)
{
    struct pmusim_symbol found;
    assert_true(pmusim_symbol_named(machine, symbol, &found));
    return found.address;
}

void assert_same_state(struct pmusim *machine, struct pmusim *other)
{
    struct pmusim_stats stats[2];
    pmusim_stats(machine, &stats[0]);
    pmusim_stats(other, &stats[1]);
    assert_memory_equal(&stats[0].totals, &stats[1].totals, sizeof stats[0].totals);
    assert_int_equal(stats[0].halted_cycles, stats[1].halted_cycles);
    assert_int_equal(stats[0].overflows, stats[1].overflows);
    assert_int_equal(pmusim_pc(machine), pmusim_pc(other));

    struct pmusim_register registers[2];
    for (size_t i = 0; pmusim_read_register(machine, i, &registers[0]); i++) {
        assert_true(pmusim_read_register(other, i, &registers[1]));
        assert_memory_equal(registers[0].value, registers[1].value, sizeof registers[0].value);
    }
    struct pmusim_counter counters[2];
    for (size_t i = 0; pmusim_read_counter(machine, i, &counters[0]); i++) {
        assert_true(pmusim_read_counter(other, i, &counters[1]));
        assert_int_equal(counters[0].value, counters[1].value);
    }
    uint32_t sums[2];
    assert_true(pmusim_read_virtual(machine, address_of(machine, "sum"), &sums[0], sizeof sums[0]));
    assert_true(pmusim_read_virtual(other, address_of(other, "sum"), &sums[1], sizeof sums[1]));
    assert_int_equal(sums[0], sums[1]);
}
