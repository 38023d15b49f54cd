add_library(pmusim_shadow_stack STATIC shadow_stack.c)

# The checks without a machine, so that tests can link them to one that is made up.
add_library(pmusim_verify_checks STATIC arcs.c backtraces.c branches.c captures.c claims.c
                                        counters.c findings.c message.c observer.c requests.c
                                        sampling.c verify.c)
target_link_libraries(pmusim_verify_checks PUBLIC pmusim_shadow_stack pmusim_common)

# The core has just stored a record's fields one by one, and a load of two at once would stall.
target_compile_options(pmusim_shadow_stack PRIVATE -fno-tree-slp-vectorize)
target_compile_options(pmusim_verify_checks PRIVATE -fno-tree-slp-vectorize)

add_library(pmusim_verify INTERFACE)
target_link_libraries(pmusim_verify INTERFACE pmusim_verify_checks pmusim)

if(NOT BUILD_TESTING)
    return()
endif()

add_library(verify_test_stream OBJECT tests/stream.c)
foreach(subject counters requests counts samples stack arcs branches messages)
    pmusim_unit_test(${subject}_test verify_test_stream pmusim_verify_checks)
endforeach()

pmusim_unit_test(wide_test verify_test_stream pmusim_verify_checks pmusim_pmu)

pmusim_unit_test(subevents_test sim_test_rig pmusim_verify)

add_library(verify_test_session STATIC tests/session.c)
target_link_libraries(verify_test_session PUBLIC pmusim_verify)
target_compile_definitions(verify_test_session
                           PRIVATE GUEST_DIRECTORY="${PROJECT_BINARY_DIR}/guest-tests/verify/x86")
add_dependencies(verify_test_session guest_x86_control-flow guest_x86_every-instruction
                 guest_x86_profiled guest_x86_profiled-stripped guest_x86_programming)
pmusim_unit_test(guests_test verify_test_session)
pmusim_unit_test(tampering_test verify_test_session)
add_dependencies(tools_analysis_verify_tampering_test guest_x86_64_icelake)

if(TARGET guest_x86_kernprof-claims)
    pmusim_unit_test(kernprof_test verify_test_session)
    add_dependencies(tools_analysis_verify_kernprof_test guest_x86_kernprof-claims)
else()
    pmusim_skipped_profiler_test(kernprof_test kernprof/kernprof.h)
endif()
