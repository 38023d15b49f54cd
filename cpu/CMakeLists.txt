add_library(pmusim_cpu STATIC
    fuel.c
    meter.c
    unicorn/block.c
    unicorn/engine.c
    unicorn/internals.c
    unicorn/memory.c
    unicorn/step.c
    unicorn/whole.c
    unicorn/witness.c
    unicorn/x86/chips.c
    unicorn/x86/context.c
    unicorn/x86/core.c
    unicorn/x86/decode.c
    unicorn/x86/disassembler.c
    unicorn/x86/dump.c
    unicorn/x86/execute.c
    unicorn/x86/gates.c
    unicorn/x86/hooks.c
    unicorn/x86/io.c
    unicorn/x86/mmu.c
    unicorn/x86/msr.c
    unicorn/x86/segments.c
    unicorn/x86/start.c
    unicorn/x86/summary.c
    unicorn/x86/tasks.c
    unicorn/x86/traps.c)
target_link_libraries(pmusim_cpu PUBLIC pmusim_common PRIVATE Unicorn Capstone)
