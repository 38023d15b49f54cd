#include "cpu/isa/risc/semihosting.h"

#include <inttypes.h>
#include <string.h>

enum {
    SYS_OPEN = 0x01,
    SYS_WRITEC = 0x03,
    SYS_WRITE0 = 0x04,
    SYS_WRITE = 0x05,
    SYS_GET_CMDLINE = 0x15,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20,
};
enum { APPLICATION_EXIT = 0x20026, CONSOLE_HANDLE = 1 };
#define FAILURE UINT64_MAX

static size_t word_size(const struct risc *risc)
{
    return risc->is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* A word of the parameter block; 0 if it cannot be read. */
static uint64_t parameter(struct risc *risc, uint64_t block, uint32_t index)
{
    uint64_t value = 0;
    risc_read_virtual(&risc->engine.core, block + index * word_size(risc), &value, word_size(risc));
    return value;
}

static uint64_t open_console(struct risc *risc, uint64_t block)
{
    char name[sizeof ":tt"] = "";
    risc_read_virtual(&risc->engine.core, parameter(risc, block, 0), name, sizeof name);
    return memcmp(name, ":tt", sizeof name) == 0 ? CONSOLE_HANDLE : FAILURE;
}

static void print_string(struct risc *risc, uint64_t address)
{
    char next = '\0';
    while (risc_read_virtual(&risc->engine.core, address, &next, 1) && next != '\0') {
        risc_print(risc, address++, 1);
    }
}

static uint64_t give_command_line(struct risc *risc, uint64_t block, const char *text)
{
    struct core *core = &risc->engine.core;
    uint64_t length = strlen(text);
    bool is_given = length < parameter(risc, block, 1) &&
                    risc_write_virtual(core, parameter(risc, block, 0), text, length + 1) &&
                    risc_write_virtual(core, block + word_size(risc), &length, word_size(risc));
    return is_given ? 0 : FAILURE;
}

uint64_t semihosting_call(struct risc *risc, const char *command_line, uint32_t operation,
                          uint64_t argument)
{
    switch (operation == SYS_EXIT && risc->is_64_bit ? SYS_EXIT_EXTENDED : operation) {
    case SYS_OPEN:
        return open_console(risc, argument);
    case SYS_WRITEC:
        risc_print(risc, argument, 1);
        return operation;
    case SYS_WRITE0:
        print_string(risc, argument);
        return operation;
    case SYS_WRITE: /* which returns how much it has not written */
        return parameter(risc, argument, 2) -
               risc_print(risc, parameter(risc, argument, 1), parameter(risc, argument, 2));
    case SYS_GET_CMDLINE:
        return give_command_line(risc, argument, command_line);
    case SYS_EXIT:
        risc_exit(risc, argument != APPLICATION_EXIT);
        return operation;
    case SYS_EXIT_EXTENDED:
        risc_exit(risc, parameter(risc, argument, 0) == APPLICATION_EXIT
                            ? (uint32_t)parameter(risc, argument, 1)
                            : 1);
        return operation;
    default:
        pmusim_warn(risc->engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "semihosting operation 0x%" PRIx32 " is not modelled, and fails", operation);
        return FAILURE;
    }
}
