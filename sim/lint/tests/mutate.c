/* Takes a right sampling driver, and drops or spoils each of its writes to the PMU and the
 * interrupt controller in turn. Whenever that changes the samples, lint has to name the register.
 *
 *     pmusim-mutate MACHINE GUEST few|all [--verbose]
 *
 * A write is dropped, zeroed and negated. With `all`, each of its low 32 bits is flipped as well. A
 * write in the handler is spoilt at every interrupt. */
#include "pmusim/lint.h"
#include "sim/machine/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WRITES = 256, LIMIT = 1000000, LEAST_SAMPLES = 10 };
enum { DROP, ZERO, NEGATE, FIRST_FLIP, SPOIL_COUNT = FIRST_FLIP + 32 };

/* One write of the driver. */
struct site {
    const char *name;
    uint64_t pc;
    uint64_t address;
    bool follows_interrupt;
    uint32_t ordinal; /* among the same writes since the last interrupt */
    uint64_t value;
};

struct outcome {
    bool has_exited;
    bool is_unmodelled;  /* the machine has warned that it does not model the event */
    uint32_t samples[2]; /* their number, and a hash of their PCs */
    uint64_t overflows;
    uint64_t interrupts;
    uint64_t spoilt_value;
    const char *vector_register;
    char findings[4096];
};

/* The bus's callback has no room for a context of ours. */
static struct {
    void (*write)(void *, enum pmusim_space, uint64_t, uint32_t, uint64_t);
    struct site sites[MOST_WRITES];
    size_t site_count;
    struct site recent[MOST_WRITES]; /* since the last interrupt */
    size_t recent_count;
    uint64_t interrupts;
    const struct site *victim; /* NULL while the sites are being listed */
    uint32_t spoil;
    uint64_t spoilt_value;
} trial;

static bool is_same_site(const struct site *one, const struct site *other)
{
    return one->pc == other->pc && one->address == other->address &&
           one->follows_interrupt == other->follows_interrupt && one->ordinal == other->ordinal;
}

static bool is_among(const struct site *site, const struct site *sites, size_t count)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= is_same_site(site, &sites[i]);
    }
    return found;
}

static uint64_t spoilt(uint64_t value, uint32_t spoil, uint32_t size)
{
    /* Negating keeps to the width that the value seems to have. */
    uint64_t width = value > UINT32_MAX ? UINT64_MAX >> __builtin_clzll(value) : UINT32_MAX;
    uint64_t result = spoil == ZERO     ? 0
                      : spoil == NEGATE ? -value & width
                                        : value ^ UINT64_C(1) << (spoil - FIRST_FLIP);
    return size != 0 && size < sizeof value ? result & ((UINT64_C(1) << 8 * size) - 1) : result;
}

static void write_bus(void *context, enum pmusim_space space, uint64_t address, uint32_t size,
                      uint64_t value)
{
    struct cpu *cpu = context;
    const struct pmusim *machine = cpu->machine;
    const char *name =
        board_register_name(machine->board, machine->board_state, &cpu->board_host, space, address);
    if (name == NULL && (space == PMUSIM_SPACE_REGISTER || space == PMUSIM_SPACE_MEMORY)) {
        name = pmu_register_name(cpu->pmu, address);
    }
    if (trial.interrupts != cpu->state.pmu_interrupts) {
        trial.interrupts = cpu->state.pmu_interrupts;
        trial.recent_count = 0;
    }
    struct site site = {name, cpu->core->last_pc, address, trial.interrupts != 0, 0, value};
    if (name != NULL && trial.recent_count < MOST_WRITES) {
        while (is_among(&site, trial.recent, trial.recent_count)) {
            site.ordinal++;
        }
        trial.recent[trial.recent_count++] = site;
        if (trial.victim == NULL && trial.site_count < MOST_WRITES &&
            !is_among(&site, trial.sites, trial.site_count)) {
            trial.sites[trial.site_count++] = site;
        } else if (trial.victim != NULL && is_same_site(&site, trial.victim)) {
            if (trial.spoil == DROP) {
                return;
            }
            value = trial.spoilt_value = spoilt(value, trial.spoil, size);
        }
    }
    trial.write(context, space, address, size, value);
}

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "pmusim-mutate: %s\n", why);
    exit(2);
}

static uint32_t read_word(struct pmusim *machine, const char *name)
{
    struct pmusim_symbol symbol;
    uint32_t word = 0;
    if (!pmusim_symbol_named(machine, name, &symbol)) {
        give_up("the guest lacks a symbol for its samples");
    }
    pmusim_read_virtual(machine, symbol.address, &word, sizeof word);
    return pmusim_is_big_endian(machine) ? __builtin_bswap32(word) : word;
}

static void note_warning(void *context, enum pmusim_warning kind, const char *text)
{
    *(bool *)context |= kind == PMUSIM_WARNING_UNMODELLED && strstr(text, "counts nothing") != NULL;
}

static struct outcome run(const struct pmusim_options *options, const struct site *victim,
                          uint32_t spoil)
{
    struct pmusim_error error;
    bool is_unmodelled = false;
    struct pmusim_options logged = *options;
    logged.log = (struct pmusim_log){&is_unmodelled, note_warning};
    struct pmusim *machine = pmusim_create(&logged, &error);
    struct pmusim_lint *lint = machine != NULL ? pmusim_lint_attach(machine, &error) : NULL;
    if (lint == NULL) {
        give_up(error.message);
    }
    pmusim_lint_stop_livelocks(lint, 0);
    trial.write = machine->cpus[0].bus.write;
    machine->cpus[0].bus.write = write_bus;
    trial.victim = victim;
    trial.spoil = spoil;
    trial.interrupts = trial.recent_count = 0;

    struct pmusim_result result = pmusim_run(machine, LIMIT);
    struct outcome outcome = {
        .has_exited = result.stop == PMUSIM_STOP_GUEST && result.exit_code == 0,
        .is_unmodelled = is_unmodelled,
        .samples = {read_word(machine, "sample_count"), read_word(machine, "sample_hash")},
        .overflows = machine->cpus[0].state.overflows,
        .interrupts = machine->cpus[0].state.pmu_interrupts,
        .spoilt_value = trial.spoilt_value,
    };
    struct pmusim_chain chain = {0};
    pmusim_read_chain(machine, 0, 0, &chain);
    const struct pmusim_chain_link *vector = pmusim_chain_find(&chain, PMUSIM_STAGE_VECTOR);
    outcome.vector_register = vector != NULL ? vector->name : NULL;
    pmusim_lint_finish(lint);
    FILE *out = fmemopen(outcome.findings, sizeof outcome.findings - 1, "w");
    if (out == NULL) {
        give_up("out of memory");
    }
    pmusim_lint_print(lint, out);
    fclose(out);
    pmusim_lint_destroy(lint);
    pmusim_destroy(machine);
    return outcome;
}

enum verdict {
    UNCHANGED,
    NAMED,
    STILL_SAMPLES,
    NOT_MODELLED,
    GOES_ASTRAY,
    UNEXPLAINED,
    VERDICT_COUNT
};
static const char *const names[] = {"unchanged",    "named",  "still sampling",
                                    "not modelled", "astray", "UNEXPLAINED"};

/* A spoilt period, event or level can make another right driver, which lint has to leave alone: it
 * ends well, and it takes a sample for each overflow, give or take one at the start or the end. */
static enum verdict judge(const struct site *site, const struct outcome *right,
                          const struct outcome *mutant)
{
    if (mutant->has_exited && memcmp(mutant->samples, right->samples, sizeof right->samples) == 0) {
        return UNCHANGED;
    }
    if (strstr(mutant->findings, site->name) != NULL) {
        return NAMED;
    }
    if (mutant->is_unmodelled) {
        return NOT_MODELLED;
    }

    /* Lint cannot know where a handler begins. Entered in its middle, it works and then crashes. */
    if (!mutant->has_exited && mutant->samples[0] != 0 && right->vector_register != NULL &&
        strcmp(site->name, right->vector_register) == 0 && !site->follows_interrupt) {
        return GOES_ASTRAY;
    }
    bool samples = mutant->has_exited && mutant->overflows != 0 &&
                   mutant->overflows + 1 - mutant->samples[0] <= 2;
    return samples && *mutant->findings == '\0' ? STILL_SAMPLES : UNEXPLAINED;
}

static void print_mutant(const char *verdict, const char *append, const struct site *site,
                         uint32_t spoil, const struct outcome *mutant)
{
    printf("%s: \"%s\": %s = 0x%" PRIx64 " at 0x%" PRIx64 "%s, ", verdict, append, site->name,
           site->value, site->pc, site->follows_interrupt ? " after an interrupt" : "");
    if (spoil == DROP) {
        printf("dropped");
    } else {
        printf("as 0x%" PRIx64, mutant->spoilt_value);
    }
    printf(": %" PRIu32 " samples of %" PRIu64 " overflows%s\n%s", mutant->samples[0],
           mutant->overflows, mutant->has_exited ? "" : ", and no clean exit", mutant->findings);
}

static void mutate(const struct pmusim_options *options, uint32_t spoils, bool is_verbose,
                   uint32_t tallies[VERDICT_COUNT])
{
    trial.site_count = 0;
    const struct outcome right = run(options, NULL, 0);
    if (!right.has_exited || right.samples[0] < LEAST_SAMPLES || *right.findings != '\0') {
        fputs(right.findings, stderr);
        give_up("the driver is not right to begin with");
    }
    for (const struct site *site = trial.sites; site < trial.sites + trial.site_count; site++) {
        for (uint32_t spoil = 0; spoil < spoils; spoil++) {
            if (site->value == 0 && (spoil == ZERO || spoil == NEGATE)) {
                continue;
            }
            const struct outcome mutant = run(options, site, spoil);
            enum verdict verdict = judge(site, &right, &mutant);
            tallies[verdict]++;
            if (verdict == UNEXPLAINED ||
                (is_verbose && (verdict != UNCHANGED || *mutant.findings != '\0'))) {
                print_mutant(names[verdict], options->append, site, spoil, &mutant);
            }
        }
    }
}

/* The CPU's own mask is no write on the bus, so the guest leaves that out by itself. */
static bool blames_the_cpu(struct pmusim_options options)
{
    options.append = "kernel=1 masked=1";
    const struct outcome masked = run(&options, &(struct site){0}, DROP);
    bool is_named = strstr(masked.findings, "is never taken: ") != NULL &&
                    strstr(masked.findings, "not known") == NULL;
    if (!is_named) {
        printf("UNEXPLAINED: interrupts are never enabled\n%s", masked.findings);
    }
    return is_named;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        give_up("usage: pmusim-mutate MACHINE GUEST few|all [--verbose]");
    }
    bool flips = strcmp(argv[3], "all") == 0;
    struct pmusim_options options = {.machine = argv[1], .guest = argv[2], .append = ""};
    uint32_t tallies[VERDICT_COUNT] = {0};
    mutate(&options, flips ? SPOIL_COUNT : FIRST_FLIP, argc > 4, tallies);
    options.append = "kernel=1 nmi=1";
    mutate(&options, FIRST_FLIP, argc > 4, tallies);
    tallies[blames_the_cpu(options) ? NAMED : UNEXPLAINED]++;
    printf("%s", argv[1]);
    for (uint32_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        printf("%s %" PRIu32 " %s", verdict == 0 ? ":" : ",", tallies[verdict], names[verdict]);
    }
    putchar('\n');
    return tallies[UNEXPLAINED] != 0 || tallies[NAMED] == 0;
}
