add_subdirectory(devices)
add_subdirectory(boards)

pmusim_sources(sources lint machine machines snapshot)
add_library(pmusim STATIC ${sources})
target_link_libraries(pmusim PUBLIC pmusim_cpu pmusim_pmu pmusim_loader pmusim_boards pmusim_common
                      PRIVATE PkgConfig::XxHash)

if(NOT BUILD_TESTING)
    return()
endif()

add_subdirectory(lint)

add_library(sim_test_rig STATIC tests/rig.c)
target_link_libraries(sim_test_rig PUBLIC pmusim PkgConfig::Cmocka)
target_compile_definitions(sim_test_rig
                           PRIVATE GUEST_DIRECTORY="${PROJECT_BINARY_DIR}/guest-tests")
foreach(subject origin probes snapshot)
    pmusim_unit_test(${subject}_test sim_test_rig)
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)
pmusim_guest_per_entry(code ARCH x86 SOURCE tests/guests.S)
pmusim_unit_test(translation_test pmusim)
target_compile_definitions(sim_translation_test
                           PRIVATE GUEST_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/x86")
add_dependencies(sim_translation_test ${code_targets})
pmusim_unit_test(boot_test pmusim loader_test_rig)
pmusim_unit_test(chain_test pmusim)
pmusim_unit_test(chip_test pmusim)

pmusim_guest_per_entry(riscv ARCH riscv64 SOURCE tests/riscv.S)
pmusim_script_test(riscv_test ${PROJECT_BINARY_DIR})
