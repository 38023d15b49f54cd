add_library(pmusim_test STATIC command_test.c diff.c document.c find.c job.c judge.c junit.c
                               result.c runner.c tap.c test.c tolerance.c traces.c)
target_link_libraries(pmusim_test PRIVATE pmusim_commands PkgConfig::Elf PkgConfig::Jansson)

pmusim_script_test(files_test ${PROJECT_BINARY_DIR})
pmusim_script_test(running_test ${PROJECT_BINARY_DIR})
