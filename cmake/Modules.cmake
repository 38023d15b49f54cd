# How the project's own C is compiled and tested.

option(PMUSIM_WERROR "Treat compiler warnings as errors" OFF)
option(PMUSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PMUSIM_FUZZ "Build the libFuzzer targets; needs clang and PMUSIM_SANITIZE" OFF)
option(PMUSIM_COVERAGE "Count the lines that the tests run" OFF)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wcast-qual)
# A table's row may leave out fields that are zero.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-missing-field-initializers>)
# Counting stores single words and loads them again at once. Paired into vectors, those loads stall.
add_compile_options(-fno-tree-slp-vectorize)
add_compile_options(-fno-semantic-interposition)
if(PMUSIM_WERROR)
    add_compile_options(-Werror)
endif()
if(PMUSIM_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
if(PMUSIM_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(PMUSIM_COVERAGE)
    add_compile_options(--coverage)
    add_link_options(--coverage)
endif()
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})

# pmusim_linux_program(NAME SOURCE...) builds a program that runs inside the Linux guest, where
# sanitizers and coverage have no place.
function(pmusim_linux_program name)
    add_executable(${name} ${ARGN})
    get_target_property(options ${name} COMPILE_OPTIONS)
    list(FILTER options EXCLUDE REGEX "sanitize|coverage")
    set_target_properties(${name} PROPERTIES COMPILE_OPTIONS "${options}" LINK_OPTIONS "")
endfunction()

# pmusim_sources(VARIABLE DIRECTORY...) lists the C files in and below the directories, apart from
# tests. So a new file needs no line in a CMakeLists.txt.
function(pmusim_sources variable)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
    list(FILTER sources EXCLUDE REGEX "(^|/)tests/")
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# pmusim_unit_test(NAME LIBRARY...) builds tests/NAME.c and runs it as the test "MODULE/NAME".
# NAME may begin with a subdirectory, which tests/ is then in.
function(pmusim_unit_test name)
    if(NOT BUILD_TESTING)
        return()
    endif()
    file(RELATIVE_PATH module ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    string(REPLACE "/" "_" target "${module}_${name}")
    string(REGEX REPLACE "[^/]+$" "tests/\\0.c" source ${name})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE ${ARGN} PkgConfig::Cmocka)
    add_test(NAME ${module}/${name} COMMAND ${target})
    set_tests_properties(${module}/${name} PROPERTIES LABELS host TIMEOUT 300)
endfunction()

# pmusim_script_test(NAME ARGUMENT...) runs tests/NAME.sh as the test "MODULE/NAME".
function(pmusim_script_test name)
    if(NOT BUILD_TESTING)
        return()
    endif()
    file(RELATIVE_PATH module ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    add_test(NAME ${module}/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/${name}.sh ${ARGN})
    set_tests_properties(${module}/${name} PROPERTIES LABELS script TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

# pmusim_thorough(PATTERN...) leaves this directory's tests whose names match to `make test-thorough`.
function(pmusim_thorough)
    get_directory_property(tests TESTS)
    list(JOIN ARGN | pattern)
    list(FILTER tests INCLUDE REGEX "${pattern}")
    set_property(TEST ${tests} APPEND PROPERTY LABELS thorough)
endfunction()

# pmusim_skipped_profiler_test(NAME FILE) stands in for a test that needs a file of the original
# profilers. Users do not have those, so it fails in CI only if PMUSIM_PROFILERS names a directory.
function(pmusim_skipped_profiler_test name file)
    pmusim_skipped_test(${name} "set PMUSIM_PROFILERS to a directory that holds ${file}")
    if(NOT PMUSIM_PROFILERS)
        file(RELATIVE_PATH module ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
        set_tests_properties(${module}/${name} PROPERTIES ENVIRONMENT CI=false)
    endif()
endfunction()
