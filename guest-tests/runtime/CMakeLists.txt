set(portable arguments.c divide.c print.c string.c tap.c trap.c)

pmusim_guest_library(runtime ARCH x86
                     SOURCES ${portable} x86/counters.c x86/descriptors.c x86/devices.c x86/entry.S
                             x86/start.c x86/traps.c)

if(BUILD_TESTING)
    foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
        pmusim_guest(library ARCH ${arch} SOURCES tests/library.c)
        pmusim_guest_test(library ARCH ${arch} APPEND "count=3 mask=0xFFffFFff count=12 scale=2.1259")
        pmusim_guest(backend ARCH ${arch} SOURCES tests/backend.c)
        pmusim_guest_test(backend ARCH ${arch})
    endforeach()
endif()
