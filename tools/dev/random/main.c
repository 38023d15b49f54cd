/* pmusim-random: compares the engines on random guests. */
#include "tools/dev/random/chain.h"
#include "tools/dev/random/trial.h"
#include "tools/support/message.h"
#include "tools/support/status.h"
#include "tools/support/values.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LENGTH = 10000, MAX_FAILURES = 10 };

static const char usage[] =
    "Usage: pmusim-random [OPTIONS]\n"
    "Runs random guests under both engines and the verifier, and compares the runs.\n\n"
    "  -m, --machine NAME  default: each machine in turn\n"
    "      --seed N        of the first guest; the others follow (default 0)\n"
    "      --count N       guests for each machine (default 1000)\n"
    "      --length N      snippets and constructs in a guest (default 16)\n"
    "      --qemu          compare the results of guests without counters with QEMU's\n"
    "      --write FILE    write the first guest as an ELF file, and print how to run it\n";

struct request {
    const char *program;
    const struct target *target;
    uint64_t seed;
    uint64_t count;
    uint64_t length;
    const char *path;
    bool compares_with_qemu;
    bool wants_help;
};

static bool apply_option(struct request *request, int option, struct pmusim_error *error)
{
    switch (option) {
    case 'm':
        request->target = target_named(optarg, error);
        return request->target != NULL;
    case 's':
        return parse_number(optarg, &request->seed, error);
    case 'c':
        return parse_number(optarg, &request->count, error) &&
               (request->count != 0 || pmusim_fail(error, "--count must be at least 1"));
    case 'l':
        return parse_number(optarg, &request->length, error) &&
               (request->length <= MAX_LENGTH ||
                pmusim_fail(error, "--length can be at most %d", MAX_LENGTH));
    case 'w':
        request->path = optarg;
        return true;
    case 'q':
        request->compares_with_qemu = true;
        return true;
    case 'h':
        request->wants_help = true;
        return true;
    default:
        return pmusim_fail(error, "try '%s --help'", request->program);
    }
}

static bool parse(int count, char **arguments, struct request *request, struct pmusim_error *error)
{
    static const struct option options[] = {
        {"machine", required_argument, NULL, 'm'}, {"seed", required_argument, NULL, 's'},
        {"count", required_argument, NULL, 'c'},   {"length", required_argument, NULL, 'l'},
        {"write", required_argument, NULL, 'w'},   {"qemu", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0},
    };
    for (int option = 0; (option = getopt_long(count, arguments, "m:h", options, NULL)) != -1;) {
        if (!apply_option(request, option, error)) {
            return false;
        }
    }
    if (request->path != NULL && request->target == NULL) {
        return pmusim_fail(error, "--write needs --machine");
    }
    if (request->compares_with_qemu &&
        (request->target == NULL || request->target->backend->qemu == NULL)) {
        return pmusim_fail(error,
                           "--qemu needs a --machine whose guests can run there, such as rv64");
    }
    return optind == count || pmusim_fail(error, "unexpected argument '%s'", arguments[optind]);
}

static bool write_guest(const struct guest *guest, const char *path, struct pmusim_error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) {
        return pmusim_fail(error, "%s: %s", path, strerror(errno));
    }
    bool written = guest_write(guest, file, error);
    close(file);
    if (written) {
        const struct setting *setting = &guest->setting;
        printf("pmusim run -m %s", guest->target->machine);
        if (guest->target->backend->memory != 0) {
            printf(" --memory %" PRIu64 "K", guest->target->backend->memory >> 10);
        }
        printf(" --timing %s --skid %" PRIu32 "..%" PRIu32 " --seed %" PRIu64
               " --max-insns %" PRIu64 " %s\n",
               setting->detailed_timing ? "detailed" : "simple", setting->skid_min,
               setting->skid_max, setting->seed, guest->limit, path);
        fflush(stdout);
    }
    return written;
}

static enum verdict try_seed(struct trial *trial, const struct request *request,
                             const struct target *target, uint64_t seed)
{
    struct guest guest = {0};
    struct pmusim_error message;
    enum verdict verdict = VERDICT_ERROR;
    if (guest_generate(&guest, target, seed, (uint32_t)request->length, &message) &&
        (request->path == NULL || seed != request->seed ||
         write_guest(&guest, request->path, &message))) {
        verdict = trial_run(trial, &guest, &message);
    }
    guest_free(&guest);
    if (verdict == VERDICT_ERROR) {
        say("%s", message.message);
    } else if (verdict == VERDICT_DIFFERENT) {
        printf("%s, seed %" PRIu64 ": %s\n  to repeat: %s -m %s --seed %" PRIu64
               " --length %" PRIu64 " --count 1 --write guest.elf\n",
               target->name, seed, message.message, request->program, target->name, seed,
               request->length);
        fflush(stdout);
    }
    return verdict;
}

static void print_summary(const char *machine, const struct coverage *coverage, uint32_t failures)
{
    printf("%s: %" PRIu32 " of %" PRIu64 " guests showed a difference\n", machine, failures,
           coverage->guests);
    printf("  %" PRIu64 " finished; %" PRIu64 " instructions (%" PRIu64 " in user mode), %" PRIu64
           " exceptions,\n  %" PRIu64 " overflows, %" PRIu64 " interrupts (%" PRIu64
           " from the PMU)\n",
           coverage->finished, coverage->instructions, coverage->user_instructions,
           coverage->exceptions, coverage->overflows, coverage->interrupts,
           coverage->pmu_interrupts);
    fflush(stdout);
}

/* Returns the exit status. */
static int run_batch(const struct request *request, const struct target *target)
{
    struct trial trial;
    trial_open(&trial);
    uint32_t failures = 0;
    enum verdict verdict = VERDICT_SAME;
    for (uint64_t i = 0; i < request->count && failures < MAX_FAILURES && verdict != VERDICT_ERROR;
         i++) {
        verdict = try_seed(&trial, request, target, request->seed + i);
        failures += verdict == VERDICT_DIFFERENT;
    }
    trial_close(&trial);
    if (verdict == VERDICT_ERROR) {
        return STATUS_BAD_INPUT;
    }
    print_summary(target->name, &trial.coverage, failures);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_chains(const struct request *request)
{
    struct chain chain = {request->target, .length = (uint32_t)request->length,
                          .path = request->path};
    struct pmusim_error error;
    uint64_t failures = 0;
    uint64_t done = 0;
    for (; done < request->count && failures < MAX_FAILURES; done += chain.count) {
        chain.seed = request->seed + done;
        chain.count = request->count - done < CHAIN_MOST_GUESTS ? (uint32_t)(request->count - done)
                                                                : CHAIN_MOST_GUESTS;
        if (!chain_compare(&chain, &failures, &error)) {
            return refuse(&error);
        }
    }
    printf("%s: %" PRIu64 " of %" PRIu64 " guests gave another result under QEMU\n",
           request->target->name, failures, done);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    struct request request = {arguments[0], .count = 1000, .length = DEFAULT_GUEST_LENGTH};
    struct pmusim_error error;
    if (!parse(count, arguments, &request, &error)) {
        return refuse(&error);
    }
    if (request.wants_help) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (request.compares_with_qemu) {
        return run_chains(&request);
    }
    int worst = EXIT_SUCCESS;
    for (size_t i = 0; target_at(i) != NULL; i++) {
        if (request.target == NULL || request.target == target_at(i)) {
            int status = run_batch(&request, target_at(i));
            worst = status > worst ? status : worst;
        }
    }
    return worst;
}
