/* The part of ARM's semihosting that touches no file: the console, the command line and exit. */
#include "cpu/isa/arm/cpu.h"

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

#define FAILURE UINT32_MAX

/* A word of the parameter block; 0 if it cannot be read. */
static uint32_t parameter(struct arm_cpu *cpu, uint32_t index)
{
    uint32_t value = 0;
    risc_read_virtual(&cpu->risc.engine.core, cpu->general[1] + index * sizeof value, &value,
                      sizeof value);
    return value;
}

static uint32_t open_console(struct arm_cpu *cpu)
{
    char name[sizeof ":tt"] = "";
    risc_read_virtual(&cpu->risc.engine.core, parameter(cpu, 0), name, sizeof name);
    return memcmp(name, ":tt", sizeof name) == 0 ? CONSOLE_HANDLE : FAILURE;
}

static void print_string(struct arm_cpu *cpu, uint32_t address)
{
    char next = '\0';
    while (risc_read_virtual(&cpu->risc.engine.core, address, &next, 1) && next != '\0') {
        risc_print(&cpu->risc, address++, 1);
    }
}

static uint32_t give_command_line(struct arm_cpu *cpu)
{
    struct core *core = &cpu->risc.engine.core;
    uint32_t length = (uint32_t)strlen(cpu->command_line);
    bool is_given =
        length < parameter(cpu, 1) &&
        risc_write_virtual(core, parameter(cpu, 0), cpu->command_line, length + 1) &&
        risc_write_virtual(core, cpu->general[1] + sizeof length, &length, sizeof length);
    return is_given ? 0 : FAILURE;
}

void arm_call_host(struct arm_cpu *cpu)
{
    uint32_t *result = &cpu->general[0];
    uint32_t argument = cpu->general[1];
    switch (*result) {
    case SYS_OPEN:
        *result = open_console(cpu);
        break;
    case SYS_WRITEC:
        risc_print(&cpu->risc, argument, 1);
        break;
    case SYS_WRITE0:
        print_string(cpu, argument);
        break;
    case SYS_WRITE: /* which returns how much it has not written */
        *result = parameter(cpu, 2) - risc_print(&cpu->risc, parameter(cpu, 1), parameter(cpu, 2));
        break;
    case SYS_GET_CMDLINE:
        *result = give_command_line(cpu);
        break;
    case SYS_EXIT:
        risc_exit(&cpu->risc, argument != APPLICATION_EXIT);
        break;
    case SYS_EXIT_EXTENDED:
        risc_exit(&cpu->risc, parameter(cpu, 0) == APPLICATION_EXIT ? parameter(cpu, 1) : 1);
        break;
    default:
        pmusim_warn(cpu->risc.engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "semihosting operation 0x%" PRIx32 " is not modelled, and fails", *result);
        *result = FAILURE;
        break;
    }
}
