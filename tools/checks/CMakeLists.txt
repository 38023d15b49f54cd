pmusim_script_test(includes_test ${PROJECT_SOURCE_DIR})
