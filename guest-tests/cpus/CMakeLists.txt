if(NOT BUILD_TESTING)
    return()
endif()

# The architectures whose runtime has cpus.h.
foreach(arch x86 x86_64 aarch64 riscv64)
    pmusim_guest(sharing ARCH ${arch} SOURCES sharing.c)
    pmusim_guest_test(sharing ARCH ${arch} APPEND cpus=3 OPTIONS --cpus 3)
    pmusim_guest_test(sharing ARCH ${arch} VARIANT short-turns ONCE APPEND cpus=2
                      OPTIONS --cpus 2 --quantum 7)
    pmusim_guest_test(sharing ARCH ${arch} VARIANT seeded NO_VERIFY APPEND cpus=8
                      OPTIONS --cpus 8 --seed 5)
    pmusim_guest_test(sharing ARCH ${arch} VARIANT most NO_VERIFY APPEND cpus=64 OPTIONS --cpus 64)
endforeach()

pmusim_guest(signals ARCH x86 SOURCES x86.c)
pmusim_guest_test(signals ARCH x86 MACHINES p6 penryn OPTIONS --cpus 2)

pmusim_guest(race ARCH x86 SOURCES race.c)
pmusim_guest(false-sharing ARCH x86 SOURCES false-sharing.c)
pmusim_script_test(cpus_test ${PROJECT_BINARY_DIR})
