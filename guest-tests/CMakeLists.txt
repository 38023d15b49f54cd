include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)

# Those that have a back end, for which every portable guest is built.
set(PMUSIM_GUEST_ARCHITECTURES x86 x86_64 mips mipsel arm thumb aarch64 riscv64 riscv32)
if(PMUSIM_BFIN_BINUTILS AND PMUSIM_BFIN_GCC)
    list(APPEND PMUSIM_GUEST_ARCHITECTURES bfin)
elseif(BUILD_TESTING)
    pmusim_skipped_test(bfin "${PMUSIM_BFIN_MISSING}")
endif()
if(PMUSIM_AVR32CC)
    list(APPEND PMUSIM_GUEST_ARCHITECTURES avr32)
endif()

foreach(directory runtime kernel profilers semantics linux-shim workloads demo claims verify replay
                  cpus lint agent)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt")
        add_subdirectory(${directory})
    endif()
endforeach()
