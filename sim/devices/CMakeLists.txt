add_library(pmusim_devices STATIC i8254.c i8259.c lapic.c uart16550.c)
target_link_libraries(pmusim_devices PUBLIC pmusim_common)
