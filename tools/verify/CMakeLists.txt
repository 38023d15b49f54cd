add_library(pmusim_shadow_stack STATIC shadow_stack.c)

# The checks without a machine, so that tests can link them to one that is made up.
add_library(pmusim_verify_checks STATIC arcs.c backtraces.c branches.c claims.c counters.c
                                        findings.c message.c requests.c sampling.c verify.c)
target_link_libraries(pmusim_verify_checks PUBLIC pmusim_shadow_stack pmusim_common)

add_library(pmusim_verify INTERFACE)
target_link_libraries(pmusim_verify INTERFACE pmusim_verify_checks pmusim)

if(NOT BUILD_TESTING)
    return()
endif()

add_library(verify_test_stream OBJECT tests/stream.c)
foreach(subject counters requests counts samples stack arcs branches messages)
    pmusim_unit_test(${subject}_test verify_test_stream pmusim_verify_checks)
endforeach()
