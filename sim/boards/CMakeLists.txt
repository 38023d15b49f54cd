add_library(pmusim_boards STATIC console_input.c pc.c)
target_link_libraries(pmusim_boards PUBLIC pmusim_common PRIVATE pmusim_devices)

if(BUILD_TESTING)
    add_library(pmusim_board_rig STATIC tests/rig.c)
    target_link_libraries(pmusim_board_rig PUBLIC pmusim_boards PkgConfig::Cmocka)
endif()
pmusim_unit_test(pc_apic_test pmusim_board_rig)
pmusim_unit_test(pc_ports_test pmusim_board_rig)
