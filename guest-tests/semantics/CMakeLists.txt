if(NOT BUILD_TESTING)
    return()
endif()

# What each back end supplies: its part of sequences.h, the sequences, and the loops.
set(x86_support x86/prepare.c x86/support.S)
set(x86_sequences x86/flow.S x86/memory.S x86/rewriting.S x86/strings.S x86/traps.S)
set(x86_loops x86/loops.S)
set(x86_64_support ${x86_support})
set(x86_64_sequences ${x86_sequences} x86_64/sequences.S)
set(x86_64_loops ${x86_loops})
foreach(arch arm avr32 bfin mips mipsel thumb)
    get_property(family GLOBAL PROPERTY PMUSIM_GUEST_FAMILY_${arch})
    set(${arch}_support ${family}/support.S)
    set(${arch}_sequences ${family}/sequences.S)
    set(${arch}_loops ${family}/loops.S)
endforeach()

foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest_library(sequences ARCH ${arch} SOURCES sequences.c ${${arch}_support})

    pmusim_guest(counts ARCH ${arch} SOURCES counts.c ${${arch}_sequences} LIBRARIES sequences)
    pmusim_guest_test(counts ARCH ${arch} ALSO_ON ${${arch}_other_machines})

    pmusim_guest(counters ARCH ${arch} SOURCES counters.c LIBRARIES sequences)
    pmusim_guest_test(counters ARCH ${arch} ALSO_ON ${${arch}_other_machines})

    pmusim_guest(overflow ARCH ${arch} SOURCES overflow.c ${${arch}_loops} LIBRARIES sequences)
    # The verifier would take a minute over the long sweeps.
    pmusim_guest_test(overflow ARCH ${arch} VARIANT short APPEND "last=20"
                      ALSO_ON ${${arch}_other_machines})
    pmusim_guest_test(overflow ARCH ${arch} NO_VERIFY)
    foreach(skid 1 37)
        pmusim_guest_test(overflow ARCH ${arch} VARIANT skid-${skid} NO_VERIFY
                          APPEND "skid=${skid} last=200" OPTIONS --skid ${skid})
    endforeach()
    pmusim_guest_test(overflow ARCH ${arch} VARIANT skid-range NO_VERIFY
                      APPEND "skid=2 skid_max=9 last=200" OPTIONS --skid 2..9 --seed 1)
endforeach()

add_subdirectory(x86)
if(bfin IN_LIST PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(monitor ARCH bfin SOURCES bfin/monitor.c bfin/subjects.S LIBRARIES sequences)
    pmusim_guest_test(monitor ARCH bfin)
    pmusim_guest_test(monitor ARCH bfin VARIANT silent APPEND silent=1 OPTIONS --no-wrap-interrupt)
endif()
if(avr32 IN_LIST PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(system ARCH avr32 SOURCES avr32/system.c)
    pmusim_guest_test(system ARCH avr32 MISUSE SAYS "SIMD, Java and debug instructions are not modelled")
endif()
