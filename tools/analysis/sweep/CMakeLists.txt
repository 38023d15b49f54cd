add_library(pmusim_sweep STATIC sweep.c)
target_link_libraries(pmusim_sweep PRIVATE pmusim_report pmusim_support Threads::Threads)
