#include "tools/linux/architectures.h"

#include "tools/support/embed.h"

#include <elf.h>
#include <stddef.h>

EMBED(x86_64_agent, AGENTS "/linux_x86_64/agent.elf");
EMBED(arm_agent, AGENTS "/linux_arm/agent.elf");
EMBED(aarch64_agent, AGENTS "/linux_aarch64/agent.elf");
EMBED(riscv64_agent, AGENTS "/linux_riscv64/agent.elf");

#define AGENT(name) .agent_start = name##_agent_start, .agent_end = name##_agent_end

static const struct linux_architecture architectures[] = {
    {
        .name = "amd64",
        .elf_machine = EM_X86_64,
        .compatible_elf_machine = EM_386,
        .machine = "icelake",
        .pointer_size = 8,
        .kernel_packages = {"linux-image-cloud-amd64", "linux-image-virtual"},
        .built_kernel = "arch/x86/boot/bzImage",
        .kernel_arguments = "pti=off initcall_blacklist=amd_pstate_init", /* docs/guide/linux.md */
        .argument_registers = {"rdi", "rsi", "rdx", "rcx", "r8"},
        .switch_function = "__switch_to",
        .next_task_argument = 1,
        AGENT(x86_64),
    },
    {
        .name = "armhf",
        .triplet = "arm-linux-gnueabihf",
        .interpreter = "/lib/ld-linux-armhf.so.3",
        .elf_machine = EM_ARM,
        .pointer_size = 4,
        .kernel_packages = {"linux-image-armmp"},
        .built_kernel = "arch/arm/boot/zImage",
        .kernel_arguments = "",
        .argument_registers = {"r0", "r1", "r2", "r3"},
        .switch_function = "__switch_to",
        .next_task_argument = 2,
        AGENT(arm),
    },
    {
        .name = "arm64",
        .triplet = "aarch64-linux-gnu",
        .interpreter = "/lib/ld-linux-aarch64.so.1",
        .elf_machine = EM_AARCH64,
        .pointer_size = 8,
        .kernel_packages = {"linux-image-cloud-arm64", "linux-image-virtual"},
        .built_kernel = "arch/arm64/boot/Image",
        .kernel_arguments = "",
        .argument_registers = {"x0", "x1", "x2", "x3", "x4"},
        .switch_function = "cpu_switch_to",
        .next_task_argument = 1,
        AGENT(aarch64),
    },
    {
        .name = "riscv64",
        .triplet = "riscv64-linux-gnu",
        .interpreter = "/lib/ld-linux-riscv64-lp64d.so.1",
        .elf_machine = EM_RISCV,
        .pointer_size = 8,
        .kernel_packages = {"linux-image-riscv64"},
        .built_kernel = "arch/riscv/boot/Image",
        .kernel_arguments = "",
        .needs_firmware = true,
        .argument_registers = {"x10", "x11", "x12", "x13", "x14"},
        .switch_function = "__switch_to",
        .next_task_argument = 1,
        AGENT(riscv64),
    },
};

const struct linux_architecture *linux_architecture_for(uint16_t elf_machine)
{
    for (size_t i = 0; i < sizeof architectures / sizeof architectures[0]; i++) {
        if (elf_machine != EM_NONE && (architectures[i].elf_machine == elf_machine ||
                                       architectures[i].compatible_elf_machine == elf_machine)) {
            return &architectures[i];
        }
    }
    return NULL;
}
