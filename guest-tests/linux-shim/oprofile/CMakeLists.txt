pmusim_original(oprofile ARCH avr32 SOURCE avr32-oprofile/op_model_avr32.c SHIM avr32)

foreach(name sampling bugs)
    pmusim_guest(oprofile-${name} ARCH avr32 SOURCES tests/${name}.c core.c irq.c
                 LIBRARIES oprofile profiler OPTIONS -I${shim}/avr32 -I${shim}/common)
endforeach()
pmusim_guest_test(oprofile-sampling ARCH avr32)
pmusim_guest_test(oprofile-bugs ARCH avr32 MISUSE
                  SAYS "a write to PCCR cleared its flag before it was served")
