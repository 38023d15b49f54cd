pmusim_script_test(includes_test ${PROJECT_SOURCE_DIR})
pmusim_script_test(event_tables_test ${PROJECT_BINARY_DIR}/pmusim ${PROJECT_SOURCE_DIR}/docs/machines)
pmusim_script_test(machine_pages_test ${PROJECT_BINARY_DIR}/pmusim ${PROJECT_SOURCE_DIR})
