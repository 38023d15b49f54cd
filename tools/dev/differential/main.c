/* pmusim-differential: compares x86 instructions in pmusim with the host's own. */
#include "tools/dev/differential/differential.h"
#include "tools/support/message.h"
#include "tools/support/values.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STATES_FOR_A_SUBJECT = 20, MOST_FAILURES = 20, ENGINES = 2 };

static const char usage[] =
    "Usage: pmusim-differential [OPTIONS]\n"
    "Runs random x86 instructions on the host and under both engines, and compares the results.\n\n"
    "  --set NAME  integer, x87, sse, v3 or sequences (default: each in turn)\n"
    "  --seed N    of the first encoding; the others follow (default 0)\n"
    "  --count N   encodings for each set, each run from 20 states (default 5000)\n";

static const char *const set_names[SET_COUNT] = {"integer", "x87", "sse", "v3", "sequences"};
static const char *const engine_names[ENGINES] = {"fast", "step"};

struct request {
    uint32_t set; /* or SET_COUNT for all */
    uint64_t seed;
    uint64_t count;
    bool wants_help;
};

struct bench {
    struct simulator *simulators[ENGINES];
    struct generator generator;
    uint64_t faults;
};

static bool apply_option(struct request *request, int option, struct pmusim_error *error)
{
    switch (option) {
    case 't':
        for (request->set = 0; request->set < SET_COUNT; request->set++) {
            if (strcmp(optarg, set_names[request->set]) == 0) {
                return true;
            }
        }
        return pmusim_fail(error, "there is no set '%s'; try --help", optarg);
    case 's':
        return parse_number(optarg, &request->seed, error);
    case 'c':
        return parse_number(optarg, &request->count, error);
    case 'h':
        request->wants_help = true;
        return true;
    default:
        return pmusim_fail(error, "try --help");
    }
}

static bool parse(int count, char **arguments, struct request *request, struct pmusim_error *error)
{
    static const struct option options[] = {
        {"set", required_argument, NULL, 't'},
        {"seed", required_argument, NULL, 's'},
        {"count", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    for (int option = 0; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        if (!apply_option(request, option, error)) {
            return false;
        }
    }
    return optind == count || pmusim_fail(error, "unexpected '%s'; try --help", arguments[optind]);
}

/* The engines must agree with each other even where the host is not asked. */
static bool try_state(struct bench *bench, const struct subject *subject, uint64_t number,
                      const struct state *before)
{
    struct state expected = *before;
    struct state found[ENGINES] = {*before, *before};
    native_run(subject, &expected);
    bench->faults += expected.fault != NO_FAULT;
    for (size_t i = 0; i < ENGINES; i++) {
        simulator_run(bench->simulators[i], subject, &found[i]);
    }
    bool engines_agree = states_agree(&found[0], &found[1]);
    rules_blur(subject, before, &expected, &expected);
    for (size_t i = 0; i < ENGINES; i++) {
        rules_blur(subject, before, &expected, &found[i]);
    }
    size_t engine = states_agree(&expected, &found[0]) ? 1 : 0;
    if (engines_agree && engine == 1) {
        return true;
    }
    printf("--set %s --seed %" PRIu64 " --count 1 differs in %u-bit code under %s:\n",
           set_names[bench->generator.set], number, 8U * subject->code_size,
           engines_agree ? "both engines" : engine_names[engine]);
    simulator_print_code(bench->simulators[0], subject, stdout);
    states_print(subject, before, &expected, &found[engine], stdout);
    return false;
}

static bool try_subject(struct bench *bench, uint64_t number)
{
    uint64_t seed = splitmix_next(&(uint64_t){number});
    struct subject subject;
    subject_make(&bench->generator, number, &seed, &subject);
    native_load(&subject);
    for (size_t i = 0; i < ENGINES; i++) {
        simulator_load(bench->simulators[i], &subject);
    }
    for (uint32_t i = 0; i < STATES_FOR_A_SUBJECT; i++) {
        struct state before;
        state_make(&subject, &seed, &before);
        if (!try_state(bench, &subject, number, &before)) {
            return false;
        }
    }
    return true;
}

static bool run_set(struct bench *bench, const struct request *request)
{
    uint64_t done = 0;
    uint32_t failures = 0;
    bench->faults = 0;
    for (; done < request->count && failures < MOST_FAILURES; done++) {
        failures += !try_subject(bench, request->seed + done);
    }
    printf("%s: %" PRIu64 " cases of %" PRIu32 " opcodes, of which %" PRIu64 " fault; %" PRIu32
           " differ\n",
           set_names[bench->generator.set], done * STATES_FOR_A_SUBJECT,
           bench->generator.form_count, bench->faults, failures);
    return failures == 0;
}

int main(int count, char **arguments)
{
    static struct bench bench;
    struct request request = {.set = SET_COUNT, .count = 5000};
    struct pmusim_error error;
    if (!parse(count, arguments, &request, &error)) {
        return refuse(&error);
    }
    if (request.wants_help) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    const struct x86_chip *host = native_open(&error);
    bench.simulators[0] = host != NULL ? simulator_open(false, &error) : NULL;
    bench.simulators[1] = bench.simulators[0] != NULL ? simulator_open(true, &error) : NULL;
    int status = bench.simulators[1] != NULL ? EXIT_SUCCESS : refuse(&error);
    for (uint32_t set = 0; set < SET_COUNT && bench.simulators[1] != NULL; set++) {
        if (request.set == SET_COUNT || request.set == set) {
            generator_open(&bench.generator, host, set);
            status = run_set(&bench, &request) ? status : EXIT_FAILURE;
        }
    }
    for (size_t i = 0; i < ENGINES; i++) {
        simulator_close(bench.simulators[i]);
    }
    return status;
}
