/* All that `pmusim exec` needs to know about an architecture. Its agent is in guest-tests/agent. */
#ifndef TOOLS_LINUX_ARCHITECTURES_H
#define TOOLS_LINUX_ARCHITECTURES_H

#include <stdbool.h>
#include <stdint.h>

enum { KERNEL_PACKAGE_CHOICES = 2, ARGUMENT_REGISTERS = 5 };

struct linux_architecture {
    const char *name;                  /* Debian's */
    const char *triplet, *interpreter; /* to find a cross compiler's libraries by; or NULL */
    uint16_t elf_machine;
    uint16_t compatible_elf_machine; /* of other programs that its kernel runs, or 0 */
    uint32_t pointer_size;
    const char *machine; /* the default; NULL leaves the choice to the kernel's file */

    /* Packages that depend on a distribution's latest kernel. The first that apt has is used. */
    const char *kernel_packages[KERNEL_PACKAGE_CHOICES];
    const char *built_kernel; /* its path in a kernel's build directory */
    const char *kernel_arguments;

    const char *argument_registers[ARGUMENT_REGISTERS]; /* the last is NULL if it is on the stack */
    const char *switch_function; /* the kernel's, in which a CPU goes over to another task */
    uint32_t next_task_argument; /* which of its arguments is that task */

    bool needs_firmware; /* see firmware.h */

    const char *agent_start, *agent_end;
};

/* Returns NULL if no kernel here runs such programs. */
const struct linux_architecture *linux_architecture_for(uint16_t elf_machine);

#endif
