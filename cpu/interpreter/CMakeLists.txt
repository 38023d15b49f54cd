if(BUILD_TESTING)
    add_library(native_test_rig STATIC tests/rig.c)
    target_link_libraries(native_test_rig PUBLIC pmusim_cpu PkgConfig::Cmocka)
endif()
