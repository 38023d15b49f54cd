foreach(arch IN LISTS PMUSIM_KERNEL_ARCHITECTURES)
    pmusim_original(avm-original ARCH ${arch} SOURCE avm/avm_profile_procfs.c SHIM avm
                    OPTIONS ${PMUSIM_KERNEL_OPTIONS})
    pmusim_guest_library(avm-shim ARCH ${arch} SOURCES library.c procfs.c recorder.c seq_file.c
                         OPTIONS ${PMUSIM_KERNEL_OPTIONS})
    set(libraries avm-shim avm-original avm kernel profiler)

    pmusim_guest(avm-front-ends ARCH ${arch} SYMBOLS SOURCES tests/front_ends.c
                 LIBRARIES avm-session ${libraries} OPTIONS ${PMUSIM_KERNEL_OPTIONS})
    pmusim_guest_test(avm-front-ends ARCH ${arch} ONCE)
    if(arch MATCHES "^mips")
        pmusim_guest(avm-threads ARCH ${arch} SYMBOLS SOURCES tests/threads.c
                     LIBRARIES avm-session ${libraries} OPTIONS ${PMUSIM_KERNEL_OPTIONS})
        pmusim_guest_test(avm-threads ARCH ${arch} ONCE)
    endif()

    pmusim_guest(original-router ARCH ${arch} SYMBOLS SOURCES ../../profilers/avm/router.c
                 LIBRARIES ${libraries}
                 OPTIONS ${PMUSIM_KERNEL_OPTIONS} -Dfront_end_start=original_start)
endforeach()

add_test(NAME guest-tests/linux-shim/avm/console_test
         COMMAND ${PROJECT_SOURCE_DIR}/guest-tests/profilers/avm/tests/console_test.sh
                 ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR} original-router.elf)
pmusim_thorough(avm-front-ends mipsel/avm-threads)
