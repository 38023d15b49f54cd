pmusim_script_test(setup_test ${PROJECT_SOURCE_DIR})
