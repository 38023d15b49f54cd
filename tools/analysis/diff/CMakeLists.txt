pmusim_sources(sources .)
add_library(pmusim_diff STATIC ${sources})
target_link_libraries(pmusim_diff PRIVATE pmusim_support PkgConfig::Jansson PkgConfig::Zlib m)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set_source_files_properties(write_json.c PROPERTIES COMPILE_DEFINITIONS PAGE_DIRECTORY="${page}"
                            OBJECT_DEPENDS "${page}/diff.html;${page}/diff.js")

if(NOT BUILD_TESTING)
    return()
endif()

pmusim_guest(work-old ARCH x86 BARE SOURCES tests/work.S OPTIONS -DIS_NEW=0)
pmusim_guest(work-new ARCH x86 BARE SOURCES tests/work.S OPTIONS -DIS_NEW=1)
foreach(test diff_test page_test)
    pmusim_script_test(${test} ${PROJECT_BINARY_DIR})
endforeach()
pmusim_thorough(page_test)
