# Finds the Blackfin tools that `make toolchains` has built.
#
# PMUSIM_BFIN_TOOLS is what their names follow: ${PMUSIM_BFIN_TOOLS}as, ld, objdump, gcc and run,
# which is the GNU simulator. PMUSIM_BFIN_BINUTILS, _SIMULATOR and _GCC say which parts are there,
# and PMUSIM_BFIN_MISSING is the reason to give pmusim_skipped_test when one is not.

set(cache $ENV{HOME}/.cache)
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(cache $ENV{XDG_CACHE_HOME})
endif()
set(prefix ${cache}/pmusim/bfin-elf)

set(PMUSIM_BFIN_PREFIX ${prefix} CACHE INTERNAL "")
set(PMUSIM_BFIN_TOOLS ${prefix}/bin/bfin-elf- CACHE INTERNAL "")
set(PMUSIM_BFIN_MISSING "the Blackfin tools are not built; run `make toolchains`" CACHE INTERNAL "")
foreach(part binutils simulator gcc)
    string(TOUPPER ${part} name)
    set(PMUSIM_BFIN_${name} FALSE CACHE INTERNAL "")
    if(EXISTS ${prefix}/${part}.built)
        set(PMUSIM_BFIN_${name} TRUE CACHE INTERNAL "")
    endif()
endforeach()

if(PMUSIM_BFIN_BINUTILS AND PMUSIM_BFIN_GCC)
    execute_process(COMMAND ${PMUSIM_BFIN_TOOLS}gcc -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    pmusim_guest_architecture(bfin COMPILER ${PMUSIM_BFIN_TOOLS}gcc FLAGS -mcpu=bf537 -msim
                                    # Its uint32_t would be a long, which the guests print as an int.
                                    -U__UINT32_TYPE__ -D__UINT32_TYPE__=unsigned -U__INT32_TYPE__ -D__INT32_TYPE__=int
                              TIDY_FLAGS --target=i386-none-elf -D__bfin__
                              LINKER ${PMUSIM_BFIN_TOOLS}ld --no-warn-rwx-segments
                              ARCHIVER ${PMUSIM_BFIN_TOOLS}ar LINK_LIBRARIES ${libgcc})
endif()
