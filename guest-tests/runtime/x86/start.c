/* Start-up, from Multiboot to main. */
#include "runtime/machine.h"
#include "runtime/x86/internal.h"

enum {
    MULTIBOOT_BOOT_MAGIC = 0x2BADB002,
    MULTIBOOT_HAS_COMMAND_LINE = 1 << 2,
};

struct multiboot_information {
    uint32_t flags;
    uint32_t memory_lower, memory_upper, boot_device;
    const char *command_line;
};

static const char *command_line = "";

const char *machine_command_line(void)
{
    return command_line;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? x86_user_stack : x86_kernel_stack) + STACK_SIZE;
}

static void init_floating_point(void)
{
    uint32_t cr0;
    __asm__ volatile("mov %%cr0, %0" : "=r"(cr0));
    cr0 = (cr0 & ~(uint32_t)(CR0_EM | CR0_TS)) | CR0_MP | CR0_NE;
    __asm__ volatile("mov %0, %%cr0; fninit" : : "r"(cr0));
    change_cr4(CR4_OSFXSR, true);
}

void x86_start(uint32_t magic, const struct multiboot_information *information)
{
    if (magic == MULTIBOOT_BOOT_MAGIC && (information->flags & MULTIBOOT_HAS_COMMAND_LINE) != 0) {
        command_line = information->command_line;
    }
    x86_init_descriptors();
    x86_init_devices();
    init_floating_point();
    machine_exit((uint32_t)main());
}
