pmusim_sources(sources .)
add_library(pmusim_run STATIC ${sources})
target_link_libraries(pmusim_run PUBLIC pmusim_support
                      PRIVATE pmusim_gdb pmusim_linux pmusim_report pmusim_trace pmusim_verify PkgConfig::Jansson)
