pmusim_sources(sources .)
add_library(pmusim_devices STATIC ${sources})
target_link_libraries(pmusim_devices PUBLIC pmusim_common PRIVATE Fdt)

# Devices without a test here are tested in their places on the boards.
pmusim_unit_test(i8254_test pmusim_devices)
pmusim_unit_test(i8259_test pmusim_devices)
pmusim_unit_test(rtc_test pmusim_devices)
pmusim_unit_test(uart16550_test pmusim_devices)
