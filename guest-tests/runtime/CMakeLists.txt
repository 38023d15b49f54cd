set(portable arguments.c counter.c divide.c print.c string.c tap.c trap.c)

foreach(arch x86 x86_64)
    pmusim_guest_library(runtime ARCH ${arch}
                         SOURCES ${portable} ${arch}/entry.S x86/counters.c x86/descriptors.c
                                 x86/devices.c x86/event_selects.c x86/netburst.c x86/paging.c
                                 x86/start.c x86/stubs.S x86/traps.c cpus.c x86/cpus.c
                                 x86/trampoline.S)
endforeach()

set(arm_sources arm/counters.c arm/eabi.S arm/entry.S arm/machine.c arm/traps.c)
set(thumb_sources ${arm_sources})
set(aarch64_sources cpus.c aarch64/counters.c aarch64/entry.S aarch64/gic.c aarch64/machine.c
    aarch64/traps.c)
set(mips_sources mips/counters.c mips/entry.S mips/machine.c mips/threads.c mips/traps.c)
set(mipsel_sources ${mips_sources})
set(riscv64_sources cpus.c riscv/counters.c riscv/entry.S riscv/machine.c riscv/traps.c)
set(riscv32_sources ${riscv64_sources})
set(avr32_sources avr32/counters.c avr32/entry.S avr32/machine.c avr32/traps.c)
set(bfin_sources bfin/counters.c bfin/entry.S bfin/start.c bfin/traps.c)
foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    if(${arch}_sources)
        pmusim_guest_library(runtime ARCH ${arch} SOURCES ${portable} ${${arch}_sources})
    endif()
endforeach()

if(BUILD_TESTING)
    foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
        pmusim_guest(library ARCH ${arch} SOURCES tests/library.c)
        pmusim_guest_test(library ARCH ${arch} APPEND "count=3 mask=0xFFffFFff count=12 scale=2.1259")
        pmusim_guest(backend ARCH ${arch} SOURCES tests/backend.c)
        pmusim_guest_test(backend ARCH ${arch} ALSO_ON ${${arch}_new_machines})
    endforeach()
endif()
