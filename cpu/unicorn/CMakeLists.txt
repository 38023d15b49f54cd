add_subdirectory(tcg)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT PMUSIM_PORTABLE)
    pmusim_unit_test(patches_test pmusim_cpu Capstone Unicorn)
endif()
