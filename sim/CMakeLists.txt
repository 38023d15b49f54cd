add_subdirectory(devices)
add_subdirectory(boards)

add_library(pmusim STATIC
    boot_pc.c
    inspect.c
    machine.c
    machines.c
    observers.c
    run.c
    skid.c
    snapshot.c
    timings.c
    warnings.c
    wiring.c)
target_link_libraries(pmusim PUBLIC pmusim_cpu pmusim_pmu pmusim_loader pmusim_boards pmusim_common)
