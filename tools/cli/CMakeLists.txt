add_library(pmusim_commands STATIC
    command_list.c
    command_run.c
    console.c
    guest_run.c
    missing_instructions.c
    observers.c
    profiling.c
    recording.c
    run_options.c
    stats.c)
target_link_libraries(pmusim_commands PUBLIC pmusim pmusim_support pmusim_trace PRIVATE pmusim_gdb pmusim_lint pmusim_report pmusim_verify
                                                            PkgConfig::Jansson)

add_executable(pmusim_cli main.c)
target_link_libraries(pmusim_cli PRIVATE pmusim_commands pmusim_exec pmusim_report_commands pmusim_test pmusim_trace_commands)
set_target_properties(pmusim_cli PROPERTIES OUTPUT_NAME pmusim
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT BUILD_TESTING)
    return()
endif()

pmusim_guest_per_entry(cli ARCH x86 SOURCE tests/guests.S)
pmusim_script_test(run_test ${PROJECT_BINARY_DIR})
