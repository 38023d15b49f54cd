pmusim_sources(sources .)
add_executable(pmusim_cli ${sources})
target_link_libraries(pmusim_cli PRIVATE pmusim_diff pmusim_exec pmusim_linux pmusim_report pmusim_run pmusim_sweep
                                         pmusim_test pmusim_trace pmusim_trace_commands)
set_target_properties(pmusim_cli PROPERTIES OUTPUT_NAME pmusim
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

pmusim_script_test(run_test ${PROJECT_BINARY_DIR})
