set(arm_chip cortex_a9.c)
set(mips_chip mips34k.c monitor.c)

foreach(arch IN LISTS PMUSIM_KERNEL_ARCHITECTURES)
    get_property(family GLOBAL PROPERTY PMUSIM_GUEST_FAMILY_${arch})
    pmusim_guest_library(avm ARCH ${arch} OPTIONS ${PMUSIM_KERNEL_OPTIONS}
                         SOURCES front_end.c perform.c perform_file.c recorder.c reports.c sampler.c
                                 statistic.c totalcall.c traffic.c ${${family}_chip})
    pmusim_guest(router ARCH ${arch} SYMBOLS SOURCES router.c LIBRARIES avm kernel profiler
                 OPTIONS ${PMUSIM_KERNEL_OPTIONS})
endforeach()

if(NOT BUILD_TESTING)
    return()
endif()

foreach(arch IN LISTS PMUSIM_KERNEL_ARCHITECTURES)
    pmusim_guest_library(avm-session ARCH ${arch} SOURCES tests/session.c OPTIONS ${PMUSIM_KERNEL_OPTIONS})
    foreach(name recording reports counters)
        pmusim_guest(avm-${name} ARCH ${arch} SYMBOLS SOURCES tests/${name}.c
                     LIBRARIES avm-session avm kernel profiler OPTIONS ${PMUSIM_KERNEL_OPTIONS})
        if(arch MATCHES "^(mips|thumb)$")
            pmusim_guest_test(avm-${name} ARCH ${arch})
        else()
            pmusim_guest_test(avm-${name} ARCH ${arch} ONCE)
        endif()
    endforeach()
endforeach()
pmusim_script_test(console_test ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR} router.elf)
pmusim_thorough(/mipsel/ /arm/)
