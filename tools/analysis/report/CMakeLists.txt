pmusim_sources(sources .)
add_library(pmusim_report STATIC ${sources})
target_link_libraries(pmusim_report PRIVATE pmusim_linux pmusim_support pmusim_verify Iberty PkgConfig::Jansson
                                            PkgConfig::XxHash PkgConfig::Zlib m)
target_link_libraries(pmusim_report PRIVATE resolv) # for Base64

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set(script ${CMAKE_CURRENT_BINARY_DIR}/report.js)
set(scripts data elements state counts table call_tree flame functions samplings code tracks timeline findings controls)
list(TRANSFORM scripts REPLACE .+ ${page}/\\0.js)
add_custom_command(OUTPUT ${script} COMMAND ${CMAKE_COMMAND} -E cat ${scripts} >${script} DEPENDS ${scripts})
set_source_files_properties(html.c PROPERTIES COMPILE_DEFINITIONS "PAGE_DIRECTORY=\"${page}\";PAGE_SCRIPT=\"${script}\""
                            OBJECT_DEPENDS "${page}/report.css;${page}/report.html;${script}")

if(NOT BUILD_TESTING)
    return()
endif()

pmusim_guest_per_entry(report ARCH x86 SOURCE tests/guests.S)
pmusim_guest(counts-then-samples ARCH x86 SOURCES tests/counts_then_samples.c)
pmusim_guest(page-guest ARCH x86 SOURCES tests/page_guest.c)
pmusim_unit_test(collector_test pmusim_report pmusim)
target_compile_definitions(tools_analysis_report_collector_test
                           PRIVATE GUEST="${PROJECT_BINARY_DIR}/guest-tests/workloads/mips/sort.elf")
foreach(test profile_test readers_test report_test)
    pmusim_script_test(${test} ${PROJECT_BINARY_DIR})
endforeach()
pmusim_script_test(html_test ${PROJECT_BINARY_DIR} chromium)
pmusim_script_test(html_linux_test ${PROJECT_BINARY_DIR} chromium)
add_test(NAME tools/analysis/report/html_test/firefox
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/html_test.sh ${PROJECT_BINARY_DIR} firefox)
set_tests_properties(tools/analysis/report/html_test/firefox PROPERTIES LABELS script TIMEOUT 300 SKIP_RETURN_CODE 77)
pmusim_thorough(html_)
