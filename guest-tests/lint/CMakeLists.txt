# Drivers with mistakes in them, for lint to explain.
if(NOT BUILD_TESTING)
    return()
endif()

pmusim_guest(mistakes ARCH x86 SOURCES core2.c)
pmusim_guest(mistakes ARCH arm SOURCES cortex_a9.c)
pmusim_script_test(mistakes_test ${PROJECT_BINARY_DIR})

foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(lint-sampler ARCH ${arch} SOURCES sampler.c)
endforeach()

# The mutation test, on every machine whose counters the runtime can drive.
foreach(machine IN LISTS PMUSIM_MACHINES)
    list(GET ${machine}_guests 0 arch)
    if(NOT arch IN_LIST PMUSIM_GUEST_ARCHITECTURES OR machine IN_LIST ${arch}_new_machines)
        continue()
    endif()
    get_target_property(file guest_${arch}_lint-sampler GUEST_FILE)
    foreach(spoils few all)
        set(name guest-tests/lint/${machine}/${spoils}-mutants)
        add_test(NAME ${name} COMMAND pmusim-mutate ${machine} ${file} ${spoils})
        set_tests_properties(${name} PROPERTIES LABELS guest TIMEOUT 300)
    endforeach()
endforeach()
pmusim_thorough(all-mutants)
