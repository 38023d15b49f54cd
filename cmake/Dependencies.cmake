# Finds the libraries. Point CMAKE_PREFIX_PATH at any that are not installed system-wide.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(Mpfr REQUIRED IMPORTED_TARGET mpfr gmp)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Zlib REQUIRED IMPORTED_TARGET zlib)
if(BUILD_TESTING)
    pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()

# Static where it exists: relocating it at start-up takes longer than a small guest runs.
# A shared library in an earlier prefix still wins, since that is where the header comes from.
function(pmusim_find_static target name header)
    if(NOT EXISTS "${${target}_INCLUDE_DIR}/${header}" OR NOT EXISTS "${${target}_LIBRARY}")
        unset(${target}_INCLUDE_DIR CACHE)
        unset(${target}_LIBRARY CACHE)
    endif()
    find_path(${target}_INCLUDE_DIR ${header})
    find_library(${target}_LIBRARY NAMES lib${name}.a ${name} NAMES_PER_DIR)
    if(NOT ${target}_INCLUDE_DIR OR NOT ${target}_LIBRARY)
        message(FATAL_ERROR "${target} was not found. Run `make`, which installs it, or name its "
                            "prefix in CMAKE_PREFIX_PATH.")
    endif()
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
    target_link_libraries(${target} INTERFACE ${${target}_LIBRARY} ${ARGN})
endfunction()

pmusim_find_static(Archive archive archive.h lzma PkgConfig::Zstd PkgConfig::Zlib)
pmusim_find_static(Fdt fdt libfdt.h)
pmusim_find_static(Iberty iberty libiberty/demangle.h)

include(${CMAKE_CURRENT_LIST_DIR}/Capstone.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Unicorn.cmake)
