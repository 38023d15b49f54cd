# The suites for what only x86 has.

foreach(arch x86 x86_64)
    pmusim_guest_library(probe ARCH ${arch} SOURCES probe.c trial.c)
endforeach()

function(x86_suite name arch)
    if(NOT TARGET guest_${arch}_${name})
        pmusim_guest(${name} ARCH ${arch} SOURCES ${name}.c LIBRARIES probe sequences)
    endif()
    pmusim_guest_test(${name} ARCH ${arch} ${ARGN})
endfunction()

foreach(name interrupts system timers)
    x86_suite(${name} x86 ALSO_ON ${x86_other_machines})
endforeach()
foreach(name events pmu)
    x86_suite(${name} x86 MACHINES p6 ALSO_ON pentium-m core2 penryn)
endforeach()

set(findings "is set to event 0xC0" "never counts" "event 0xFE does not exist")
x86_suite(misuse x86 MACHINES p6 MISUSE SAYS ${findings})
x86_suite(misuse x86 MACHINES penryn ALSO_ON pentium-m core2 MISUSE
          SAYS ${findings} "overflow of counter 0 lost: LVTPC is still masked")
x86_suite(misuse x86 MACHINES p6 ALSO_ON pentium-m penryn MISUSE VARIANT ignore-msrs
          APPEND ignore_msrs=1 OPTIONS --ignore-msrs)

x86_suite(netburst x86 MACHINES netburst)
x86_suite(netburst x86 MACHINES netburst VARIANT misuse APPEND misuse=1 MISUSE
          SAYS "the enable bit of its CCCR is clear" "does not exist on this chip"
               "LVTPC is still masked")

foreach(arch x86 x86_64)
    x86_suite(core2 ${arch} ALSO_ON core2)
    x86_suite(branch_records ${arch} ALSO_ON ${${arch}_other_machines})
    x86_suite(paging ${arch} ALSO_ON ${${arch}_other_machines})
    x86_suite(undefined ${arch})
    x86_suite(protection ${arch})
    x86_suite(breakpoints ${arch})
    x86_suite(save_area ${arch} MISUSE
              SAYS "its save area is not mapped" "its buffer is not mapped" "is misaligned"
                   "leaves no room for a record" "its index is outside the buffer")
endforeach()
x86_suite(arithmetic x86)
x86_suite(vector x86 MACHINES p6 ALSO_ON pentium-m core2)
x86_suite(vector x86_64 MACHINES penryn)
foreach(arch x86 x86_64)
    x86_suite(vector ${arch} MACHINES icelake zen4 MISUSE SAYS "ran vaddps of AVX-512" "ran kmovw of AVX-512")
endforeach()
x86_suite(long_strings x86)
x86_suite(tasks x86)
x86_suite(long_mode x86_64 ALSO_ON core2)
x86_suite(supervisor x86_64 MACHINES penryn icelake zen4)
x86_suite(icelake x86_64 MACHINES icelake)
x86_suite(zen4 x86_64 MACHINES zen4)
x86_suite(kinds x86_64 MACHINES icelake zen4)

# Each machine's geometry, from docs/reference/timing.md.
foreach(row "p6 32 16 4 256 8 0 64 4 16" "pentium-m 64 32 8 2048 8 1 128 4 16"
            "netburst 64 8 4 512 8 1 64 4 16" "core2 64 32 8 4096 16 1 256 5 16"
            "penryn 64 32 8 6144 24 1 256 5 16" "icelake 64 48 12 1280 20 1 64 5 32"
            "zen4 64 32 8 1024 8 1 72 5 32")
    string(REPLACE " " ";" row ${row})
    list(POP_FRONT row machine)
    set(keys line l1_kib l1_ways l2_kib l2_ways prefetches tlb history returns)
    set(geometry "")
    foreach(key value IN ZIP_LISTS keys row)
        string(APPEND geometry " ${key}=${value}")
    endforeach()
    x86_suite(geometry x86 MACHINES ${machine} APPEND ${geometry})
endforeach()

pmusim_guest(fault-around ARCH x86 BARE SOURCES fault_around.S)
pmusim_guest_test(fault-around ARCH x86)
