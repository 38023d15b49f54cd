set(PMUSIM_KERNEL_ARCHITECTURES mips mipsel arm thumb)
set(PMUSIM_KERNEL_ARCHITECTURES ${PMUSIM_KERNEL_ARCHITECTURES} PARENT_SCOPE)

# The unwinder follows code to its return, which it cannot do through these.
set(PMUSIM_KERNEL_OPTIONS -fno-jump-tables -fno-optimize-sibling-calls)
set(PMUSIM_KERNEL_OPTIONS ${PMUSIM_KERNEL_OPTIONS} PARENT_SCOPE)

foreach(arch IN LISTS PMUSIM_KERNEL_ARCHITECTURES)
    get_property(family GLOBAL PROPERTY PMUSIM_GUEST_FAMILY_${arch})
    pmusim_guest_library(kernel ARCH ${arch} OPTIONS ${PMUSIM_KERNEL_OPTIONS}
                         SOURCES deferred.c files.c heap.c interrupts.c shell.c symbols.c tasks.c
                                 trace.c words.c ${family}/port.c ${family}/switch.S)
endforeach()
