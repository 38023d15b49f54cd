pmusim_sources(sources boot formats symbols)
add_library(pmusim_loader STATIC ${sources})
target_link_libraries(pmusim_loader PUBLIC pmusim_common PRIVATE Archive PkgConfig::Elf PkgConfig::Zstd)

if(NOT BUILD_TESTING)
    return()
endif()

add_library(loader_test_rig STATIC tests/rig.c)
target_link_libraries(loader_test_rig PUBLIC pmusim_loader PkgConfig::Cmocka)
foreach(subject image multiboot refusal symbols)
    pmusim_unit_test(${subject}_test loader_test_rig)
endforeach()
pmusim_unit_test(linux_image_test loader_test_rig PkgConfig::Zlib)
target_compile_definitions(loader_symbols_test
                           PRIVATE FIXTURE_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")

# One set of symbols, in each of the forms that real tools give it.
include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)
function(symbols_fixture name target)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "OPTIONS;LINK_OPTIONS")
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/tests/symbols.S)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/tests/symbols.ld)
    add_custom_command(
        OUTPUT ${name}.elf
        COMMAND ${PMUSIM_GUEST_CC} --target=${target} -g ${arg_OPTIONS} -c ${source} -o ${name}.o
        COMMAND ${PMUSIM_GUEST_LD} -T ${script} ${arg_LINK_OPTIONS} ${name}.o -o ${name}.elf
        DEPENDS ${source} ${script}
        VERBATIM)
    target_sources(loader_symbols_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.elf)
endfunction()

symbols_fixture(x86 i386-none-elf)
symbols_fixture(compressed i386-none-elf LINK_OPTIONS --compress-debug-sections=zlib)
symbols_fixture(dwarf4 i386-none-elf OPTIONS -gdwarf-4)
symbols_fixture(directory i386-none-elf OPTIONS -fdebug-compilation-dir=/project)
symbols_fixture(directory4 i386-none-elf OPTIONS -fdebug-compilation-dir=/project -gdwarf-4)
symbols_fixture(root i386-none-elf OPTIONS -fdebug-compilation-dir=/)
symbols_fixture(relative i386-none-elf OPTIONS -fdebug-compilation-dir=out)
symbols_fixture(no-lines i386-none-elf LINK_OPTIONS --strip-debug)
symbols_fixture(stripped i386-none-elf LINK_OPTIONS --strip-all)
symbols_fixture(x86-64 x86_64-none-elf)
symbols_fixture(mips mips-none-elf)
symbols_fixture(thumb thumbv7m-none-eabi)

foreach(name x86 x86-64)
    add_custom_command(OUTPUT ${name}-zstd.elf
                       COMMAND ${CMAKE_OBJCOPY} --compress-debug-sections=zstd ${name}.elf ${name}-zstd.elf
                       DEPENDS ${name}.elf VERBATIM)
    target_sources(loader_symbols_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}-zstd.elf)
endforeach()

add_custom_command(OUTPUT endless-string.elf
                   COMMAND ${CMAKE_OBJCOPY} --update-section .debug_line_str=${CMAKE_CURRENT_SOURCE_DIR}/tests/symbols.ld x86.elf endless-string.elf
                   DEPENDS x86.elf VERBATIM)
target_sources(loader_symbols_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/endless-string.elf)
