# What is installed, and the .deb.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A full-system simulator whose performance counters work")
set(data ${CMAKE_INSTALL_DATADIR}/pmusim)

install(TARGETS pmusim_cli)
if(TARGET avr32cc)
    set_target_properties(avr32cc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS avr32cc)
endif()

# The library, with Unicorn and Capstone inside where they are static.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_library(pmusim_shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_link_libraries(pmusim_shared PRIVATE -Wl,--whole-archive pmusim pmusim_common pmusim_loader -Wl,--no-whole-archive)
target_link_options(pmusim_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(pmusim_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A minor version may change the layout of public structs, so it is part of the soname. Source stays
# compatible, so find_package accepts any older request with the same major version.
set_target_properties(pmusim_shared PROPERTIES OUTPUT_NAME pmusim EXPORT_NAME pmusim
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS pmusim_shared EXPORT pmusimConfig)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pmusim TYPE INCLUDE)
install(EXPORT pmusimConfig NAMESPACE pmusim:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/pmusim)
write_basic_package_version_file(pmusimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pmusimConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/pmusim)
file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(pmusim.pc.in pmusim.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pmusim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# pmusim-cc, and what it links. In the build directory, it finds the same through links.
set(guests ${PROJECT_BINARY_DIR}/guest-tests/lib)
set(DATA_FROM_PROGRAMS guest-tests/lib)
foreach(machine IN LISTS PMUSIM_MACHINES)
    list(JOIN ${machine}_guests " " words)
    string(APPEND GUESTS_BY_MACHINE " [${machine}]='${words}'")
endforeach()
configure_file(pmusim-cc.sh ${PROJECT_BINARY_DIR}/pmusim-cc @ONLY)
file(RELATIVE_PATH DATA_FROM_PROGRAMS /${CMAKE_INSTALL_BINDIR} /${data}/guest)
configure_file(pmusim-cc.sh pmusim-cc @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/pmusim-cc TYPE BIN)

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/guest-tests ${guests}/include SYMBOLIC)
foreach(directory claims profilers runtime)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/guest-tests/${directory} DESTINATION ${data}/guest/include
            FILES_MATCHING PATTERN *.h PATTERN avm EXCLUDE PATTERN tests EXCLUDE)
endforeach()
get_directory_property(architectures DIRECTORY ${PROJECT_SOURCE_DIR}/guest-tests DEFINITION PMUSIM_GUEST_ARCHITECTURES)
foreach(arg_ARCH IN LISTS architectures)
    _pmusim_get_architecture()
    foreach(tool COMPILER LINKER)
        list(TRANSFORM arch_${tool} REPLACE "^(.*/|\\$<TARGET_FILE:)([^>]*)>?$" "\\2" AT 0)
    endforeach()
    string(REPLACE ";" " " tools "compiler=(${arch_COMPILER};${arch_FLAGS})\nlinker=(${arch_LINKER})\n")
    file(CONFIGURE OUTPUT ${guests}/${arg_ARCH}/tools CONTENT "${tools}")
    configure_file(${PROJECT_SOURCE_DIR}/guest-tests/runtime/${arch_FAMILY}/guest.ld ${guests}/${arg_ARCH}/guest.ld COPYONLY)
    set(files guest.ld libprofiler.a libruntime.a tools)
    list(TRANSFORM files PREPEND ${guests}/${arg_ARCH}/)
    install(FILES ${files} DESTINATION ${data}/guest/${arg_ARCH})
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/tools/dev/setup DESTINATION ${data} USE_SOURCE_PERMISSIONS
        FILES_MATCHING REGEX "/(common|packages|toolchains)\\.sh$" PATTERN *.mk PATTERN tests EXCLUDE)

foreach(guest x86_demo x86_pitfalls mips_router)
    get_target_property(file guest_${guest} GUEST_FILE)
    install(FILES ${file} DESTINATION ${data}/demo)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/guest-tests/demo/demo.c ${PROJECT_SOURCE_DIR}/guest-tests/demo/pitfalls.c
        DESTINATION ${data}/demo)

# Words for people.
add_custom_command(OUTPUT pmusim.1 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh ${PROJECT_BINARY_DIR} pmusim.1
                   DEPENDS manual.sh pmusim-cc.sh pmusim_cli COMMENT "Writing the man page")
add_custom_target(manual ALL DEPENDS pmusim.1)
foreach(program pmusim pmusim-cc)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pmusim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME ${program}.1)
    install(FILES completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pmusim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # with which the package runs ldconfig
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, lld, linux-perf | linux-tools-generic")
include(CPack)

if(NOT BUILD_TESTING)
    return()
endif()

add_executable(example_driver_test ${PROJECT_SOURCE_DIR}/examples/embed/driver_test.c)
target_link_libraries(example_driver_test PRIVATE pmusim_shared PkgConfig::Cmocka)
pmusim_guest(example ARCH x86 SOURCES ${PROJECT_SOURCE_DIR}/examples/primes.c LIBRARIES profiler
             OPTIONS -I${PROJECT_SOURCE_DIR}/guest-tests/runtime/standard)
add_executable(example_overflows ${PROJECT_SOURCE_DIR}/examples/embed/overflows.c)
target_link_libraries(example_overflows PRIVATE pmusim_shared)
pmusim_guest(sampler ARCH x86 SOURCES ${PROJECT_SOURCE_DIR}/examples/sampler.c
             OPTIONS -I${PROJECT_SOURCE_DIR}/guest-tests/runtime/standard)

pmusim_script_test(installed_test ${PROJECT_BINARY_DIR})
pmusim_script_test(library_test ${PROJECT_BINARY_DIR})
pmusim_script_test(stranger_test ${PROJECT_SOURCE_DIR})
pmusim_thorough(stranger_test)
set_tests_properties(tools/dev/package/stranger_test PROPERTIES TIMEOUT 1200)
