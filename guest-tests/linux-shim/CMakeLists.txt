# The original profilers are other people's code. They are compiled unchanged, from where they lie.

get_filename_component(default ${PROJECT_SOURCE_DIR}/../shared/profilers ABSOLUTE)
if(NOT EXISTS ${default})
    set(default "")
endif()
set(PMUSIM_PROFILERS "${default}" CACHE PATH "The directory of the original profilers' sources")

if(NOT BUILD_TESTING)
    return()
endif()

if(NOT PMUSIM_PROFILERS OR NOT EXISTS "${PMUSIM_PROFILERS}/kernprof/kernprof.h")
    pmusim_skipped_test(x86/kernprof
                        "set PMUSIM_PROFILERS to a directory that holds kernprof/kernprof.h")
    return()
endif()

pmusim_guest_library(kernprof ARCH x86 SOURCES kernprof/sampler.c
                     OPTIONS -D__KERNEL__ -DCONFIG_X86_LOCAL_APIC -I${CMAKE_CURRENT_SOURCE_DIR}/x86
                             -isystem ${PMUSIM_PROFILERS}/kernprof)

pmusim_guest(kernprof ARCH x86 SOURCES kernprof/tests/sampling.c kernprof/tests/subjects.S
             LIBRARIES kernprof)
pmusim_guest_test(kernprof ARCH x86 MACHINES p6)

pmusim_guest(kernprof-misuse ARCH x86 SOURCES kernprof/tests/misuse.c kernprof/tests/subjects.S
             LIBRARIES kernprof)
pmusim_guest_test(kernprof-misuse ARCH x86 MACHINES p6 MISUSE)
