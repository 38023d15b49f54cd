add_library(pmusim_devices STATIC a9_timers.c acpi.c at32_intc.c at32_usart.c bfin_sic.c bfin_uart.c
                                  fw_cfg.c gic.c i8254.c i8259.c lapic.c pl011.c rtc.c uart16550.c)
target_link_libraries(pmusim_devices PUBLIC pmusim_common)

# Devices without a test here are tested in their places on the boards.
pmusim_unit_test(i8254_test pmusim_devices)
pmusim_unit_test(i8259_test pmusim_devices)
pmusim_unit_test(rtc_test pmusim_devices)
pmusim_unit_test(uart16550_test pmusim_devices)
