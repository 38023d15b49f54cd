set(portable arcs.c histogram.c multiplexer.c profiler.c)

foreach(arch x86 x86_64)
    pmusim_guest_library(profiler ARCH ${arch}
                         SOURCES ${portable} x86/backtrace.c x86/bts.c x86/debug_store.c
                                 x86/decode.c x86/lbr.c x86/pebs.c ${arch}/mcount.S)
endforeach()

set(arm_sources risc/backtrace.c arm/mcount.S arm/walk.c)
set(thumb_sources ${arm_sources})
set(aarch64_sources risc/backtrace.c aarch64/mcount.S aarch64/walk.c)
set(mips_sources risc/backtrace.c mips/mcount.c mips/walk.c)
set(mipsel_sources ${mips_sources})
set(riscv64_sources risc/backtrace.c riscv/mcount.S riscv/walk.c ../../cpu/isa/riscv/encoding/compressed.c
                    OPTIONS -I${PROJECT_SOURCE_DIR})
set(riscv32_sources ${riscv64_sources})
set(avr32_sources avr32/backtrace.c avr32/mcount.c)
set(bfin_sources bfin/backtrace.c bfin/mcount.S)
foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    if(${arch}_sources)
        pmusim_guest_library(profiler ARCH ${arch} SOURCES ${portable} ${${arch}_sources})
    endif()
endforeach()

add_subdirectory(avm)

if(NOT BUILD_TESTING)
    return()
endif()

foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(sampling ARCH ${arch} SOURCES tests/sampling.c LIBRARIES profiler)
    pmusim_guest_test(sampling ARCH ${arch})
    pmusim_guest(arcs ARCH ${arch} SOURCES tests/arcs.c LIBRARIES profiler OPTIONS -pg)
    pmusim_guest_test(arcs ARCH ${arch})
    if(arch MATCHES "^(x86|bfin|aarch64|riscv)") # it needs taken branches, in user mode alone
        pmusim_guest(multiplexing ARCH ${arch} SOURCES tests/multiplexing.c LIBRARIES profiler)
        pmusim_guest_test(multiplexing ARCH ${arch})
    endif()
endforeach()

# The unwinder meets the same C as the compiler shapes it in four ways.
set(unwind_O0 -O0)
set(unwind_O2 -O2 -momit-leaf-frame-pointer)
set(unwind_Oz -Oz)
set(unwind_pg -O2 -pg)
foreach(style O0 O2 Oz pg)
    pmusim_guest(unwind-${style} ARCH x86
                 SOURCES tests/compiled.c tests/x86/shapes.S tests/x86/unwind.c
                 LIBRARIES profiler OPTIONS ${unwind_${style}})
    pmusim_guest_test(unwind-${style} ARCH x86)
    pmusim_guest(unwind-${style} ARCH x86_64 SOURCES tests/compiled.c tests/x86/unwind.c
                 LIBRARIES profiler OPTIONS ${unwind_${style}})
    pmusim_guest_test(unwind-${style} ARCH x86_64)
endforeach()

foreach(arch x86 x86_64)
    pmusim_guest(hardware ARCH ${arch} SOURCES tests/x86/hardware.c LIBRARIES profiler)
    pmusim_guest_test(hardware ARCH ${arch} ALSO_ON ${${arch}_other_machines})
endforeach()
