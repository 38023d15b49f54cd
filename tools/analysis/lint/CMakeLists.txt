# The rules need no machine, so their tests can make one up.
add_library(pmusim_lint_rules STATIC findings.c idle.c lint.c neighbours.c overflows.c pending.c
                                     progress.c)
target_link_libraries(pmusim_lint_rules PUBLIC pmusim_common)

add_library(pmusim_lint STATIC attach.c)
target_link_libraries(pmusim_lint PUBLIC pmusim_lint_rules pmusim)

if(NOT BUILD_TESTING)
    return()
endif()

add_library(lint_test_script STATIC tests/script.c)
target_link_libraries(lint_test_script PUBLIC pmusim_lint_rules PkgConfig::Cmocka)
foreach(subject findings idle neighbour overflow progress)
    pmusim_unit_test(${subject}_test lint_test_script)
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)
pmusim_unit_test(guest_test pmusim_lint)
target_compile_definitions(tools_analysis_lint_guest_test
                           PRIVATE GUEST_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/x86")
pmusim_guest_per_entry(lint ARCH x86 SOURCE tests/guests.S)
add_dependencies(tools_analysis_lint_guest_test ${lint_targets})
