if(BUILD_TESTING)
    add_library(interpreter_test_rig STATIC tests/rig.c)
    target_link_libraries(interpreter_test_rig PUBLIC pmusim_cpu PkgConfig::Cmocka)
endif()
