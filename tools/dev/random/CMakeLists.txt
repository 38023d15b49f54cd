add_library(pmusim_random STATIC
    aarch64/instructions.c
    aarch64/system.c
    arm/instructions.c
    arm/system.c
    avr32.c
    blackfin.c
    chain.c
    generator.c
    guest.c
    guest_file.c
    mips.c
    outcome.c
    riscv/instructions.c
    riscv/system.c
    runner.c
    targets.c
    trial.c
    x86/checks.c
    x86/counters.c
    x86/encode.c
    x86/flow.c
    x86/instructions.c
    x86/mappings.c
    x86/runtime.c
    x86/snippets.c
    x86/tables.c)
target_link_libraries(pmusim_random PUBLIC pmusim_verify PRIVATE pmusim_avr32_isa PkgConfig::Elf)

add_executable(pmusim-random main.c)
target_link_libraries(pmusim-random PRIVATE pmusim_random pmusim_support)
set_target_properties(pmusim-random PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT BUILD_TESTING)
    return()
endif()

pmusim_unit_test(comparison_test pmusim_random)
pmusim_unit_test(machine_test pmusim_random Threads::Threads)

foreach(machine IN LISTS PMUSIM_MACHINES)
    set(suffixes ${${machine}_guests})
    list(FILTER suffixes INCLUDE REGEX "^(mipsel|thumb)$") # as in targets.c
    list(TRANSFORM suffixes REPLACE "^(mips)?(.+)" "${machine}-\\2")
    foreach(target ${machine} ${suffixes})
        add_test(NAME tools/dev/random/${target} COMMAND pmusim-random -m ${target} --count 32)
        set_tests_properties(tools/dev/random/${target} PROPERTIES LABELS host TIMEOUT 300)
    endforeach()
endforeach()

# An overflow on a trap instruction freezes the LBR after that instruction's own record.
add_test(NAME tools/dev/random/freeze COMMAND pmusim-random -m penryn --seed 160 --count 1)

# One of these guests is stopped in a delay slot, and the next starts from a snapshot.
add_test(NAME tools/dev/random/slot COMMAND pmusim-random -m mips34k --seed 192 --count 4)

# A cache miss overflows a counter on an sti that finds IF set already.
add_test(NAME tools/dev/random/shadow COMMAND pmusim-random -m p6 --seed 16531 --count 1)

# The run ends after an int has been traced, and before its handler is entered.
add_test(NAME tools/dev/random/last_trap COMMAND pmusim-random -m pentium-m --seed 4123 --count 1)
