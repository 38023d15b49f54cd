# Guests for the tests of snapshots, traces and the debugger.
if(NOT BUILD_TESTING)
    return()
endif()

foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(rounds ARCH ${arch} SOURCES rounds.c)
    pmusim_guest(echo ARCH ${arch} SOURCES echo.c)
    if(NOT arch STREQUAL "bfin") # it has no address spaces
        pmusim_guest(spaces ARCH ${arch} SOURCES spaces.c)
    endif()
endforeach()
