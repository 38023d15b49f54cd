# Finds what avr32cc is built on: LLVM's C interface, and the clang of the same version.
#
# PMUSIM_AVR32CC says whether it can be built, and PMUSIM_AVR32_MISSING is the reason to give
# pmusim_skipped_test when it cannot.

find_program(PMUSIM_LLVM_CONFIG NAMES llvm-config DOC "Describes the LLVM that avr32cc is built on")
set(PMUSIM_AVR32_MISSING "avr32cc needs LLVM's headers; run `make`, or install llvm-dev"
    CACHE INTERNAL "")
set(PMUSIM_AVR32CC FALSE CACHE INTERNAL "")

# What makes clang's C that of AVR32 GCC. tools/avr32cc/clang.c says why the target is SPARC.
set(PMUSIM_AVR32_CLANG_FLAGS
    --target=sparc-none-elf -ffreestanding -funsigned-char -fpack-struct=4
    -Usparc -U__sparc -U__sparc__ -U__sparcv8 -U__sparcv8__
    -D__avr32__ -D__AVR32__ -D__AVR32_AVR32B__ -D__AVR32_AP7000__ CACHE INTERNAL "")

if(PMUSIM_LLVM_CONFIG)
    foreach(part includedir bindir libdir)
        execute_process(COMMAND ${PMUSIM_LLVM_CONFIG} --${part} OUTPUT_VARIABLE llvm_${part}
                        OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endforeach()
    find_path(PMUSIM_LLVM_INCLUDE_DIR llvm-c/Core.h PATHS ${llvm_includedir} NO_DEFAULT_PATH)
    find_library(PMUSIM_LLVM_LIBRARY LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH)
    find_program(PMUSIM_LLVM_CLANG clang PATHS ${llvm_bindir} NO_DEFAULT_PATH)
    if(PMUSIM_LLVM_INCLUDE_DIR AND PMUSIM_LLVM_LIBRARY AND PMUSIM_LLVM_CLANG)
        set(PMUSIM_AVR32CC TRUE CACHE INTERNAL "")
        pmusim_guest_architecture(avr32 COMPILER $<TARGET_FILE:avr32cc> LINKER $<TARGET_FILE:avr32cc>
                                  TIDY_FLAGS ${PMUSIM_AVR32_CLANG_FLAGS} DEPENDS avr32cc)
    endif()
endif()
