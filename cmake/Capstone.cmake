# Defines the target `Capstone`: the host's if it is version 5, which knows RISC-V, or else our own build.

set(PMUSIM_CAPSTONE_ARCHIVE "" CACHE FILEPATH "Capstone's release archive, in place of fetching it")

pkg_check_modules(HostCapstone QUIET capstone>=5 capstone<6)
if(HostCapstone_FOUND)
    pmusim_find_static(Capstone capstone capstone/capstone.h)
    return()
endif()

set(capstone_script ${PROJECT_SOURCE_DIR}/tools/dev/setup/capstone.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${capstone_script})
execute_process(COMMAND ${capstone_script} ${PMUSIM_CAPSTONE_ARCHIVE}
                OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(Capstone INTERFACE IMPORTED)
target_include_directories(Capstone INTERFACE ${prefix}/include)
target_link_libraries(Capstone INTERFACE ${prefix}/lib/libcapstone.a)
