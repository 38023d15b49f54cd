pmusim_sources(sources .)
add_library(pmusim_report STATIC ${sources})
target_link_libraries(pmusim_report PRIVATE pmusim_linux pmusim_support pmusim_verify Iberty PkgConfig::Jansson
                                            PkgConfig::XxHash PkgConfig::Zlib m)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set_source_files_properties(html.c PROPERTIES COMPILE_DEFINITIONS PAGE_DIRECTORY="${page}"
                            OBJECT_DEPENDS "${page}/report.css;${page}/report.html;${page}/report.js")

foreach(count 5000 50000)
    pmusim_guest(many-${count} ARCH x86 BARE SOURCES tests/many.S OPTIONS -DFUNCTIONS=${count})
    add_dependencies(workloads guest_x86_many-${count})
endforeach()

if(NOT BUILD_TESTING)
    return()
endif()

pmusim_guest_per_entry(report ARCH x86 SOURCE tests/guests.S)
pmusim_guest(counts-then-samples ARCH x86 SOURCES tests/counts_then_samples.c)
pmusim_unit_test(collector_test pmusim_report pmusim)
target_compile_definitions(tools_analysis_report_collector_test
                           PRIVATE GUEST="${PROJECT_BINARY_DIR}/guest-tests/workloads/mips/sort.elf")
foreach(test html_test profile_test readers_test report_test)
    pmusim_script_test(${test} ${PROJECT_BINARY_DIR})
endforeach()
