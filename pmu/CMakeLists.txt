add_library(pmusim_pmu STATIC bank.c counter.c events.c p6.c pmu.c)
target_link_libraries(pmusim_pmu PUBLIC pmusim_common)
