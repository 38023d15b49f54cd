# The original profilers are other people's code. They are compiled unchanged, from where they lie.

get_filename_component(default ${PROJECT_SOURCE_DIR}/../shared/profilers ABSOLUTE)
if(NOT EXISTS ${default})
    set(default "")
endif()
set(PMUSIM_PROFILERS "${default}" CACHE PATH "The directory of the original profilers' sources")

if(NOT BUILD_TESTING)
    return()
endif()

set(shim ${CMAKE_CURRENT_SOURCE_DIR})

# Builds the library NAME from an original file, with the kernel headers of the directory SHIM.
function(pmusim_original name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH;SOURCE;SHIM" "OPTIONS")
    pmusim_guest_library(${name} ARCH ${arg_ARCH} SOURCES ${PMUSIM_PROFILERS}/${arg_SOURCE}
                         OPTIONS -w -std=gnu11 -fno-strict-aliasing -I${shim}/${arg_SHIM}
                                 -I${shim}/common ${arg_OPTIONS})
endfunction()

# Adds the tests in `directory`, which need the file `original` and a compiler for `arch`.
function(add_profiler directory original arch)
    if(NOT PMUSIM_PROFILERS OR NOT EXISTS "${PMUSIM_PROFILERS}/${original}")
        pmusim_skipped_profiler_test(${directory} ${original})
    elseif(arch IN_LIST PMUSIM_GUEST_ARCHITECTURES)
        add_subdirectory(${directory})
    endif()
endfunction()

add_profiler(kernprof kernprof/kernprof.h x86)
add_profiler(ds x86-ds/ds.c x86)
add_profiler(blackfin-perf blackfin-perf/perf_event.c bfin)
add_profiler(oprofile avr32-oprofile/op_model_avr32.c avr32)
add_profiler(avm avm/avm_profile_procfs.c mips)
