add_subdirectory(devices)
add_subdirectory(boards)
