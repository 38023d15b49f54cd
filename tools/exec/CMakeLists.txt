pmusim_sources(sources .)
add_library(pmusim_exec STATIC ${sources})
target_link_libraries(pmusim_exec PUBLIC pmusim_files pmusim_linux pmusim_support)

if(NOT BUILD_TESTING)
    return()
endif()

enable_language(ASM)
pmusim_linux_program(subject tests/subject.c tests/loops.S)
set_target_properties(subject PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(subject PRIVATE -fno-omit-frame-pointer)
target_link_libraries(subject PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The tests compile these in several ways. This has them checked like other code.
add_library(profiled OBJECT tests/profiled/library.c tests/profiled/portable.c)

pmusim_linux_program(stepper tests/stepper.c)
pmusim_linux_program(static_subject tests/static_subject.c)
target_link_options(static_subject PRIVATE -static -nostartfiles LINKER:--entry=start)

foreach(test arm64_test armhf_test blame_test profile_test boot_test counts_test cpus_test exec_test files_test lint_test perf_test programs_test riscv64_test servers_test)
    pmusim_script_test(${test} ${PROJECT_BINARY_DIR})
endforeach()
pmusim_thorough(arm64_test armhf_test blame_test profile_test boot_test cpus_test counts_test files_test lint_test perf_test programs_test riscv64_test servers_test)
