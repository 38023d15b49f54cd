# Guests that make claims. The tests in tools/analysis/verify run them and look at the verdicts.
if(NOT BUILD_TESTING)
    return()
endif()

foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(profiled ARCH ${arch} SOURCES profiled.c LIBRARIES profiler OPTIONS -pg)
endforeach()
foreach(arch mips mipsel arm thumb aarch64 riscv64 riscv32)
    pmusim_guest_test(profiled ARCH ${arch})
    foreach(style O0 O2 Oz)
        pmusim_guest(unwinding-${style} ARCH ${arch} SOURCES unwinding.c ../profilers/tests/compiled.c
                     LIBRARIES profiler OPTIONS -${style})
        pmusim_guest_test(unwinding-${style} ARCH ${arch})
    endforeach()
endforeach()

pmusim_guest(profiled-stripped ARCH x86 SOURCES profiled.c LIBRARIES profiler OPTIONS -pg
             LINK_OPTIONS --strip-all)
pmusim_guest(every-instruction ARCH x86
             SOURCES x86/every_instruction.c ../profilers/tests/x86/shapes.S
             LIBRARIES profiler)
pmusim_guest(control-flow ARCH x86 SOURCES x86/control_flow.c x86/flows.S)
pmusim_guest(programming ARCH x86 SOURCES x86/programming.c)

if(TARGET guest_x86_libkernprof)
    pmusim_guest(kernprof-claims ARCH x86
                 SOURCES x86/kernprof.c ../linux-shim/kernprof/tests/subjects.S LIBRARIES kernprof)
endif()
pmusim_thorough(unwinding-O0 unwinding-Oz /mipsel/ /arm/ /mips/unwinding /thumb/unwinding /riscv32/
                /riscv64/unwinding)
