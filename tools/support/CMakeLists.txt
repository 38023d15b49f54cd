pmusim_sources(sources .)
add_library(pmusim_support STATIC ${sources})
target_link_libraries(pmusim_support PUBLIC pmusim)
