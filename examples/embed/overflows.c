/* Runs a guest, and prints where its first counter overflows happened. */
#include <pmusim/pmusim.h>

#include <inttypes.h>

static void on_pmu(void *machine, const struct pmusim_pmu_record *record)
{
    if (record->action != PMUSIM_PMU_OVERFLOW) {
        return;
    }
    char place[256];
    pmusim_describe_address(machine, pmusim_last_pc(machine), place, sizeof place);
    printf("counter %" PRIu32 " overflowed at %s\n", record->counter, place);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: overflows GUEST\n");
        return 2;
    }
    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(&(struct pmusim_options){.guest = argv[1]}, &error);
    struct pmusim_observer observer = {.context = machine, .pmu = on_pmu};
    if (machine == NULL || !pmusim_observe(machine, &observer, &error)) {
        fprintf(stderr, "%s\n", error.message);
        pmusim_destroy(machine);
        return 1;
    }

    pmusim_run(machine, 25000);

    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    printf("%" PRIu64 " overflows in %" PRIu64 " steps\n", stats.overflows, pmusim_steps(machine));
    pmusim_destroy(machine);
    return 0;
}
