include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)

if(NOT PMUSIM_AVR32CC)
    if(BUILD_TESTING)
        pmusim_skipped_test(avr32cc "${PMUSIM_AVR32_MISSING}")
    endif()
    return()
endif()

pmusim_sources(sources .)
add_executable(avr32cc ${sources})
list(JOIN PMUSIM_AVR32_CLANG_FLAGS " " flags)
set_source_files_properties(clang.c PROPERTIES COMPILE_DEFINITIONS
    "AVR32CC_CLANG=\"${PMUSIM_LLVM_CLANG}\";AVR32CC_TARGET_FLAGS=\"${flags}\"")
target_include_directories(avr32cc SYSTEM PRIVATE ${PMUSIM_LLVM_INCLUDE_DIR})
target_link_libraries(avr32cc PRIVATE pmusim_avr32_isa pmusim_common PkgConfig::Elf ${PMUSIM_LLVM_LIBRARY})
set_target_properties(avr32cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

pmusim_script_test(compiler_test ${PROJECT_BINARY_DIR}/avr32cc ${PROJECT_BINARY_DIR}/pmusim)
