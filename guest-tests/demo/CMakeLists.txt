pmusim_guest(demo ARCH x86 SOURCES demo.c LIBRARIES profiler)

get_target_property(guest guest_x86_demo GUEST_FILE)
set(show ${CMAKE_COMMAND} -DPMUSIM=${PROJECT_BINARY_DIR}/pmusim -DGUEST=${guest}
         -DSTATS=${CMAKE_CURRENT_BINARY_DIR}/stats.json -P ${CMAKE_CURRENT_SOURCE_DIR}/show.cmake)

add_custom_target(demo COMMAND ${show} COMMENT "Running the demo" USES_TERMINAL VERBATIM)
add_dependencies(demo guest_x86_demo pmusim_cli)

add_test(NAME guest-tests/demo COMMAND ${show})
set_tests_properties(guest-tests/demo PROPERTIES LABELS guest TIMEOUT 300)
