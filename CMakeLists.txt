cmake_minimum_required(VERSION 3.20)

file(STRINGS include/pmusim/pmusim.h version REGEX "^#define PMUSIM_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(pmusim VERSION ${version} LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
    enable_testing()
endif()
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

foreach(module common cpu pmu loader sim guest-tests tools)
    add_subdirectory(${module})
endforeach()
