# Finds the libraries. Point CMAKE_PREFIX_PATH at any that are not installed system-wide.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Zlib REQUIRED IMPORTED_TARGET zlib)
if(BUILD_TESTING)
    pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()

# Static where it exists: relocating these two at start-up takes longer than a small guest runs.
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

# The header is the authority: the pkg-config file of Unicorn 2.1.2 says 2.1.1.
function(pmusim_require_unicorn least)
    set(header ${Unicorn_INCLUDE_DIR}/unicorn/unicorn.h)
    file(STRINGS ${header} parts REGEX "^#define UC_API_(MAJOR|MINOR|PATCH) ")
    string(REGEX MATCHALL "[0-9]+" parts "${parts}")
    list(JOIN parts . version)
    if(NOT version VERSION_GREATER_EQUAL least)
        unset(Unicorn_INCLUDE_DIR CACHE)
        unset(Unicorn_LIBRARY CACHE)
        message(FATAL_ERROR "${header} is of Unicorn ${version}, and ${least} or later is needed. "
                            "Run `make`, which fetches one, or name its prefix in CMAKE_PREFIX_PATH.")
    endif()
endfunction()

pmusim_find_static(Unicorn unicorn unicorn/unicorn.h Threads::Threads m)
pmusim_require_unicorn(2.1.2)
pmusim_find_static(Capstone capstone capstone/capstone.h)

# A static Unicorn from a recent assembler marks `push function@GOTPCREL` as relaxable. Older
# linkers, Debian 12's among them, rewrite that into a call, and every slow 64-bit load recurses.
target_link_options(Unicorn INTERFACE LINKER:--no-relax)
