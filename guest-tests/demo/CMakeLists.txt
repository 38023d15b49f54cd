pmusim_guest(demo ARCH x86 SOURCES demo.c LIBRARIES profiler)
pmusim_guest(pitfalls ARCH x86 SOURCES pitfalls.c pitfalls.S LIBRARIES profiler)

get_target_property(guest guest_x86_demo GUEST_FILE)
set(report ${PROJECT_BINARY_DIR}/demo.html)
add_custom_target(demo
                  COMMAND pmusim_cli run --machine p6 --verify --lint --strict --profile - --profile ${report} ${guest}
                  COMMAND ${CMAKE_COMMAND} -E echo ""
                  COMMAND ${CMAKE_COMMAND} -E echo "Open the full report in a browser: ${report}"
                  COMMENT "Running the demo" USES_TERMINAL VERBATIM)
add_dependencies(demo guest_x86_demo)

pmusim_guest_test(demo ARCH x86 MACHINES p6 ONCE)
