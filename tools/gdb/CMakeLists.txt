add_library(pmusim_gdb STATIC connection.c inputs.c monitor.c registers.c running.c server.c
                              session.c timeline.c)
target_link_libraries(pmusim_gdb PUBLIC pmusim PRIVATE pmusim_support)

pmusim_script_test(gdb_test ${PROJECT_BINARY_DIR})
pmusim_script_test(handlers_test ${PROJECT_BINARY_DIR})
pmusim_script_test(protocol_test ${PROJECT_BINARY_DIR})
pmusim_script_test(threads_test ${PROJECT_BINARY_DIR})
pmusim_thorough(handlers_test)
