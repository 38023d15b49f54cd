/* Usage: pmusim-sweep MODE FIRST COUNT
 *
 * Runs trials FIRST and on, each a few instructions from all over the mode's encodings, with
 * awkward operands. It names each one that ends or hangs the process, that Unicorn cannot
 * translate, or on which the engines differ. */
#include "pmusim/debug.h"
#include "tools/dev/fuzz/fuzz.h"
#include "tools/dev/fuzz/modes.h"

#include <inttypes.h>
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FULL_BLOCK = 128, MOST_REGISTERS = 128, DATA_WORDS = 32, PATIENCE_SECONDS = 60 };

/* A block is translated whole, however little of it runs. */
enum { STEPS = 6 };

/* It outlives the process that runs it. */
struct trial {
    uint32_t number;
    uint32_t failures;
    uint32_t count;
    uint32_t size;
    uint8_t code[(FULL_BLOCK + 1) * LONGEST_ENCODING];
};

struct rig {
    const struct mode *mode;
    struct pmusim *machines[2][2]; /* by whether the timing is detailed, and by engine */
    struct pmusim_snapshot *starts[2];
    bool is_operand[MOST_REGISTERS];
};

static bool open_rig(struct rig *rig)
{
    const struct mode *mode = rig->mode;
    struct pmusim_error error;
    for (size_t i = 0; i < 4; i++) {
        const struct pmusim_options options = {
            .machine = mode->set->machine, .engine = i % 2, .detailed_timing = i / 2 != 0};
        rig->machines[i / 2][i % 2] =
            machine_of(options, (const uint8_t *)mode->start_up, mode->start_up_size);
    }
    for (size_t i = 0; i < 2; i++) {
        struct pmusim *machine = rig->machines[i][PMUSIM_ENGINE_STEP];
        if (mode->set->prepare != NULL) {
            mode->set->prepare(machine);
        }
        for (uint64_t steps = 1; pmusim_pc(machine) != mode->set->code; steps++) {
            if (steps > mode->start_up_size ||
                pmusim_run(machine, steps).stop != PMUSIM_STOP_LIMIT) {
                return false;
            }
        }
        rig->starts[i] = pmusim_snapshot(machine, &error);
    }
    regex_t operands;
    struct pmusim_register found;
    regcomp(&operands, mode->set->operands, REG_EXTENDED | REG_NOSUB);
    for (size_t i = 0; i < MOST_REGISTERS && pmusim_read_register(rig->machines[0][0], i, &found);
         i++) {
        rig->is_operand[i] = regexec(&operands, found.name, 0, NULL, 0) == 0;
    }
    regfree(&operands);
    return rig->starts[0] != NULL && rig->starts[1] != NULL;
}

/* Most often a pointer. Otherwise a selector, or the edge of an integer or floating-point range. */
static uint64_t operand(struct prng *prng, uint32_t data)
{
    static const uint64_t edges[] = {0,          0,
                                     1,          0x3fff,
                                     0x7fff,     0x8000,
                                     0x7f800000, 0x7fffffff,
                                     0x80000000, UINT32_MAX,
                                     UINT64_MAX, 0x7ffULL << 52,
                                     1ULL << 63, 0xffffffff80000000};
    uint64_t bits = prng_bits(prng);
    switch (prng_below(prng, 8)) {
    case 0:
        return bits << 32 | prng_bits(prng);
    case 1:
        return bits % 0x48;
    case 2:
    case 3:
        return edges[bits % LENGTH(edges)];
    default:
        return data + bits % (DATA_WORDS / 2) * 8;
    }
}

static void set_operands(const struct rig *rig, struct pmusim *machine, struct prng prng)
{
    uint32_t address = rig->mode->set->data;
    uint64_t data[DATA_WORDS];
    for (size_t i = 0; i < DATA_WORDS; i++) {
        data[i] = operand(&prng, address);
    }
    pmusim_write_virtual(machine, address, data, sizeof data);
    for (size_t i = 0; i < MOST_REGISTERS; i++) {
        if (rig->is_operand[i]) {
            uint64_t value[2] = {operand(&prng, address), 0};
            value[1] = operand(&prng, address);
            pmusim_write_register(machine, i, value);
        }
    }
}

/* Either a block full of one instruction, or that one and a few others. */
static void write_code(const struct rig *rig, struct pmusim *machine, struct prng *prng,
                       struct trial *trial)
{
    const struct instruction_set *set = rig->mode->set;
    bool repeats = prng_below(prng, 4) == 0;
    uint32_t size = 0;
    trial->count = repeats ? FULL_BLOCK : 3;
    trial->size = 0;
    for (uint32_t i = 0; i < trial->count; i++, trial->size += size) {
        uint8_t *next = trial->code + trial->size;
        if (repeats && i != 0) {
            memcpy(next, trial->code, size);
            continue;
        }
        char text[128];
        /* An odd factor visits every key, and spreads a short sweep over all of them. */
        rig->mode->encode(prng, i == 0 ? trial->number * 40503 : prng_bits(prng), next);
        pmusim_write_virtual(machine, set->code, next, LONGEST_ENCODING);
        size = pmusim_disassemble(machine, set->code, text, sizeof text);
    }
    memcpy(trial->code + trial->size, set->stop, sizeof set->stop);
}

static void report(struct trial *trial, const char *problem)
{
    printf("trial %" PRIu32 ": %s:", trial->number, problem);
    uint32_t shown = trial->count == FULL_BLOCK ? trial->size / FULL_BLOCK : trial->size;
    for (uint32_t i = 0; i < shown; i++) {
        printf(" %02x", trial->code[i]);
    }
    puts(trial->count == FULL_BLOCK ? ", repeated" : "");
    fflush(stdout);
    trial->failures++;
}

/* One string instruction may have billions of iterations. It has not hung if it can be stopped. */
static struct pmusim *_Atomic running;

static void stop_running(int number)
{
    (void)number;
    pmusim_request_stop(running); /* NOLINT(bugprone-signal-handler): it is made for this */
}

static struct pmusim_result run_briefly(struct pmusim *machine)
{
    running = machine;
    signal(SIGVTALRM, stop_running);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    struct pmusim_result result = pmusim_run(machine, pmusim_steps(machine) + STEPS);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return result;
}

static void run_trial(const struct rig *rig, struct trial *trial)
{
    struct pmusim_error error;
    struct prng prng = prng_from(trial->number);
    uint32_t is_detailed = prng_below(&prng, 2);
    struct pmusim *const *pair = rig->machines[is_detailed];
    for (size_t i = 0; i < 2; i++) {
        pmusim_restore(pair[i], rig->starts[is_detailed], &error);
        if (i == 0) {
            write_code(rig, pair[i], &prng, trial);
        }
        pmusim_write_virtual(pair[i], rig->mode->set->code, trial->code,
                             trial->size + LONGEST_ENCODING);
        set_operands(rig, pair[i], prng);
        struct pmusim_result result = run_briefly(pair[i]);
        if (result.stop == PMUSIM_STOP_REQUESTED) {
            return;
        }
        if (strstr(result.report, "cannot translate") != NULL) {
            report(trial, "it cannot be translated");
            return;
        }
    }
    if (!machines_agree(pair[0], pair[1])) {
        report(trial, "the engines differ");
    }
}

int main(int argc, char **argv)
{
    struct rig rig = {.mode = argc == 4 ? mode_named(argv[1]) : NULL};
    if (rig.mode == NULL) {
        fputs("usage: pmusim-sweep MODE FIRST COUNT; tools/dev/fuzz/modes.c has the modes\n",
              stderr);
        return 2;
    }
    struct trial *trial =
        mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED) {
        perror("pmusim-sweep");
        return 2;
    }
    trial->number = (uint32_t)strtoul(argv[2], NULL, 10);
    uint32_t end = trial->number + (uint32_t)strtoul(argv[3], NULL, 10);
    for (; trial->number < end; trial->number++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            bool is_open = open_rig(&rig);
            for (; is_open && trial->number < end; trial->number++) {
                alarm(PATIENCE_SECONDS);
                memset(trial->code, 0, sizeof trial->code);
                run_trial(&rig, trial);
            }
            _exit(!is_open);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0 || trial->count == 0) {
            fputs("pmusim-sweep: the mode cannot be started\n", stderr);
            return 2;
        }
        if (trial->number < end) {
            report(trial, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exits");
        }
    }
    return trial->failures != 0;
}
