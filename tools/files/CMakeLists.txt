pmusim_sources(sources .)
add_library(pmusim_files STATIC ${sources})
target_link_libraries(pmusim_files PUBLIC pmusim_support PRIVATE PkgConfig::Elf PkgConfig::XxHash)

pmusim_unit_test(server_test pmusim_files PkgConfig::XxHash)
