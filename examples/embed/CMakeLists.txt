cmake_minimum_required(VERSION 3.20)
project(embed C)

find_package(pmusim REQUIRED)
add_executable(driver_test driver_test.c)
target_link_libraries(driver_test PRIVATE pmusim::pmusim cmocka)

add_executable(overflows overflows.c)
target_link_libraries(overflows PRIVATE pmusim::pmusim)
