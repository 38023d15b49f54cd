# Finds the libraries. Point CMAKE_PREFIX_PATH at any that are not installed system-wide.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)
if(BUILD_TESTING)
    pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()

# Static where it exists: relocating these two at start-up takes longer than a small guest runs.
function(pmusim_find_static target name header)
    find_path(${target}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${target}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
    target_link_libraries(${target} INTERFACE ${${target}_LIBRARY} ${ARGN})
endfunction()

pmusim_find_static(Unicorn unicorn unicorn/unicorn.h Threads::Threads m)
pmusim_find_static(Capstone capstone capstone/capstone.h)
