pmusim_sources(sources .)
add_library(pmusim_common STATIC ${sources})
target_link_libraries(pmusim_common PRIVATE PkgConfig::XxHash)

pmusim_unit_test(map_test pmusim_common)
