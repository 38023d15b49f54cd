#include "tools/run/missing_instructions.h"

#include "pmusim/debug.h"
#include "tools/support/message.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_OPCODE = 6, MOST_REPORTED = 16, SHOWN_BYTES = 6 };

struct reported {
    struct pmusim *machine;
    size_t count;
    uint64_t addresses[MOST_REPORTED];
};

static bool has_register(struct pmusim *machine, const char *name)
{
    struct pmusim_register found;
    for (size_t i = 0; pmusim_read_register(machine, i, &found); i++) {
        if (strcmp(found.name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct reported *reported = context;
    bool is_new = trap->kind == PMUSIM_TRAP_FAULT && trap->vector == INVALID_OPCODE &&
                  trap->level == PMUSIM_USER && reported->count < MOST_REPORTED;
    for (size_t i = 0; is_new && i < reported->count; i++) {
        is_new = reported->addresses[i] != trap->pc;
    }
    char text[128] = "";
    uint8_t bytes[SHOWN_BYTES] = {0};
    if (!is_new || pmusim_disassemble(reported->machine, trap->pc, text, sizeof text) == 0 ||
        strncmp(text, "ud", 2) == 0) {
        return; /* ud2 and its like fault on every core */
    }
    reported->addresses[reported->count++] = trap->pc;
    pmusim_read_virtual(reported->machine, trap->pc, bytes, sizeof bytes);
    say("SIGILL at 0x%" PRIx64
        ": %s lacks the instruction '%s' (%02x %02x %02x %02x %02x %02x); %s",
        trap->pc, pmusim_setup(reported->machine)->machine, text, bytes[0], bytes[1], bytes[2],
        bytes[3], bytes[4], bytes[5],
        has_register(reported->machine, "ymm0h") ? "build the program with -march=x86-64-v3"
                                                 : "try -m icelake");
}

bool missing_instructions_attach(void **state, struct pmusim *machine,
                                 const struct run_options *options, struct pmusim_error *error)
{
    (void)options;
    if (!pmusim_is_linux(machine) || !has_register(machine, "eflags")) { /* the vector is x86's */
        return true;
    }
    struct reported *reported = *state = must(calloc(1, sizeof *reported));
    reported->machine = machine;
    return pmusim_observe(machine, &(struct pmusim_observer){.context = reported, .trap = on_trap},
                          error);
}
