# The sources are part of the library. These are their tests.

add_library(lint_test_script STATIC tests/script.c)
target_link_libraries(lint_test_script PUBLIC pmusim PkgConfig::Cmocka)
foreach(subject findings idle neighbour overflow progress)
    pmusim_unit_test(${subject}_test lint_test_script)
endforeach()

pmusim_unit_test(chip_test pmusim)

include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)
pmusim_unit_test(guest_test pmusim)
target_compile_definitions(sim_lint_guest_test
                           PRIVATE GUEST_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/x86")
pmusim_guest_per_entry(lint ARCH x86 SOURCE tests/guests.S)
add_dependencies(sim_lint_guest_test ${lint_targets})

# guest-tests/lint runs it.
add_executable(pmusim-mutate tests/mutate.c)
target_link_libraries(pmusim-mutate PRIVATE pmusim)
