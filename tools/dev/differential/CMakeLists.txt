if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    return()
endif()

add_executable(pmusim-differential compare.c main.c native.c rules.c simulated.c subjects.c values.c)
target_link_libraries(pmusim-differential PRIVATE pmusim_cpu pmusim_support Unicorn)
set_target_properties(pmusim-differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(BUILD_TESTING)
    foreach(set integer x87 sse v3 sequences)
        add_test(NAME tools/dev/differential/${set} COMMAND pmusim-differential --set ${set})
        set_tests_properties(tools/dev/differential/${set} PROPERTIES LABELS host TIMEOUT 300)
    endforeach()
endif()
