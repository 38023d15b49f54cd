add_library(pmusim_report STATIC avm.c avm_row.c callgrind.c chart.c collector.c folded.c html.c map.c
                                 moments.c perfetto.c pprof.c profile.c samples.c table.c writers.c)
target_link_libraries(pmusim_report PRIVATE pmusim_commands pmusim_verify PkgConfig::Jansson
                                            PkgConfig::XxHash PkgConfig::Zlib m)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set_source_files_properties(html.c PROPERTIES COMPILE_DEFINITIONS PAGE_DIRECTORY="${page}"
                            OBJECT_DEPENDS "${page}/report.css;${page}/report.html;${page}/report.js")

add_library(pmusim_report_commands STATIC command_report.c command_sweep.c)
target_link_libraries(pmusim_report_commands PRIVATE pmusim_commands pmusim_report Threads::Threads)
