cmake_minimum_required(VERSION 3.20)
project(driver_test C)

find_package(pmusim REQUIRED)
add_executable(driver_test driver_test.c)
target_link_libraries(driver_test PRIVATE pmusim::pmusim cmocka)
