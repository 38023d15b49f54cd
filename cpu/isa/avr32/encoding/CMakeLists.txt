add_library(pmusim_avr32_isa STATIC assemble.c disassemble.c operands.c table.c)
target_link_libraries(pmusim_avr32_isa PUBLIC pmusim_common)

pmusim_unit_test(isa_test pmusim_avr32_isa)
if(BUILD_TESTING)
    target_compile_definitions(cpu_isa_avr32_encoding_isa_test
                               PRIVATE VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/tests/vectors.tsv")
endif()
