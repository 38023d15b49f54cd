pmusim_script_test(setup_test ${PROJECT_SOURCE_DIR})
pmusim_script_test(unicorn_test ${PROJECT_SOURCE_DIR})
