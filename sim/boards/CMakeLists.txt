add_library(pmusim_boards STATIC console_input.c pc.c)
target_link_libraries(pmusim_boards PUBLIC pmusim_common PRIVATE pmusim_devices)
