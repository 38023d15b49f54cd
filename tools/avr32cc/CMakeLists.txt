include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)

if(NOT PMUSIM_AVR32CC)
    if(BUILD_TESTING)
        pmusim_skipped_test(avr32cc "${PMUSIM_AVR32_MISSING}")
    endif()
    return()
endif()

add_executable(avr32cc clang.c main.c support.c
               assembler/directives.c assembler/elf.c assembler/expression.c assembler/layout.c
               assembler/lines.c assembler/link.c assembler/program.c assembler/reader.c
               assembler/script.c assembler/text.c
               compiler/arithmetic.c compiler/branches.c compiler/calls.c compiler/constants.c
               compiler/function.c compiler/homes.c compiler/inline_assembly.c compiler/lower.c
               compiler/module.c compiler/operands.c)
list(JOIN PMUSIM_AVR32_CLANG_FLAGS " " flags)
set_source_files_properties(clang.c PROPERTIES COMPILE_DEFINITIONS
    "AVR32CC_CLANG=\"${PMUSIM_LLVM_CLANG}\";AVR32CC_TARGET_FLAGS=\"${flags}\"")
target_include_directories(avr32cc SYSTEM PRIVATE ${PMUSIM_LLVM_INCLUDE_DIR})
target_link_libraries(avr32cc PRIVATE pmusim_avr32_isa PkgConfig::Elf ${PMUSIM_LLVM_LIBRARY})
set_target_properties(avr32cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

pmusim_script_test(compiler_test ${PROJECT_BINARY_DIR}/avr32cc ${PROJECT_BINARY_DIR}/pmusim)
