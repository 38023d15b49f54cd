add_library(pmusim_trace STATIC format.c history.c reader.c recorder.c replay.c trace.c writer.c)
target_link_libraries(pmusim_trace PUBLIC pmusim PRIVATE pmusim_linux PkgConfig::Zstd PkgConfig::XxHash)

add_library(pmusim_trace_commands STATIC corrections.c diff.c dump.c print.c)
target_link_libraries(pmusim_trace_commands PRIVATE pmusim_trace pmusim_support PkgConfig::Jansson)

if(NOT BUILD_TESTING)
    return()
endif()

pmusim_unit_test(file_test pmusim_trace)
target_compile_definitions(tools_trace_file_test
                           PRIVATE GUEST="${PROJECT_BINARY_DIR}/guest-tests/replay/x86/rounds.elf")
pmusim_script_test(replay_test ${PROJECT_BINARY_DIR})
