# What a replay needs too.
add_library(pmusim_boot STATIC boot.c cache.c)
target_link_libraries(pmusim_boot PUBLIC pmusim PRIVATE PkgConfig::XxHash)

add_library(pmusim_exec STATIC command_exec.c delivery.c input.c kernel.c luggage.c needs.c returns.c streams.c)
target_link_libraries(pmusim_exec PRIVATE pmusim_boot pmusim_commands PkgConfig::XxHash)
add_dependencies(pmusim_exec agent_initrd)
set(initrd ${PROJECT_BINARY_DIR}/guest-tests/agent/agent.cpio)
set_source_files_properties(kernel.c PROPERTIES COMPILE_DEFINITIONS AGENT_INITRD="${initrd}" OBJECT_DEPENDS ${initrd})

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
