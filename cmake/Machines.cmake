# Reads the table of machines, sim/machines/machines.def, whose head explains the columns. Sets:
#
#   PMUSIM_MACHINES       every machine's name
#   MACHINE_guests        the guest architectures that a machine runs, such as core2_guests
#   ARCH_other_machines   besides the default one, the machines whose counters ARCH's runtime drives
#   ARCH_new_machines     the machines whose counters it does not drive yet

set(table ${PROJECT_SOURCE_DIR}/sim/machines/machines.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(READ ${table} rows)
string(REGEX REPLACE "[][;]" "" rows "${rows}") # these would split or join CMake's list
string(REPLACE "\nMACHINE(" ";" rows "${rows}")
list(POP_FRONT rows)
foreach(row IN LISTS rows)
    if(NOT row MATCHES "^\"([a-z0-9-]+)\", \"([a-z0-9_ ]+)\", \"([a-z0-9-]*)\",")
        message(FATAL_ERROR "${table}: a row must begin with its name, guests and driver: ${row}")
    endif()
    set(name ${CMAKE_MATCH_1})
    set(driver "${CMAKE_MATCH_3}")
    string(REPLACE " " ";" ${name}_guests ${CMAKE_MATCH_2})
    list(APPEND PMUSIM_MACHINES ${name})
    foreach(arch IN LISTS ${name}_guests)
        if(driver STREQUAL "")
            list(APPEND ${arch}_new_machines ${name})
        elseif(NOT row MATCHES "\\.is_default = true")
            list(APPEND ${arch}_other_machines ${name})
        endif()
    endforeach()
endforeach()
