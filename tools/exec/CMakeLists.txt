pmusim_sources(sources .)
add_library(pmusim_exec STATIC ${sources})
target_link_libraries(pmusim_exec PUBLIC pmusim_support PRIVATE PkgConfig::XxHash)

if(NOT BUILD_TESTING)
    return()
endif()

enable_language(ASM)
pmusim_linux_program(subject tests/subject.c tests/loops.S)
set_target_properties(subject PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(subject PRIVATE -fno-omit-frame-pointer)
target_link_libraries(subject PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

foreach(test boot_test exec_test perf_test)
    pmusim_script_test(${test} ${PROJECT_BINARY_DIR})
endforeach()
pmusim_thorough(boot_test perf_test)
