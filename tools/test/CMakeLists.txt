pmusim_sources(sources .)
add_library(pmusim_test STATIC ${sources})
target_link_libraries(pmusim_test PUBLIC pmusim_support PRIVATE pmusim_diff pmusim_trace PkgConfig::Elf PkgConfig::Jansson)

pmusim_script_test(files_test ${PROJECT_BINARY_DIR})
pmusim_script_test(running_test ${PROJECT_BINARY_DIR})
