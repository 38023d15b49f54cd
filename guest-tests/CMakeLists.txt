include(${PROJECT_SOURCE_DIR}/cmake/Guests.cmake)

# Those that have a back end, for which every portable guest is built.
set(PMUSIM_GUEST_ARCHITECTURES x86)

foreach(directory runtime profilers semantics linux-shim workloads demo claims verify)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt")
        add_subdirectory(${directory})
    endif()
endforeach()
