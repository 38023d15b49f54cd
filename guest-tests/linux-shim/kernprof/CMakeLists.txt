pmusim_guest_library(kernprof ARCH x86 SOURCES sampler.c
                     OPTIONS -D__KERNEL__ -DCONFIG_X86_LOCAL_APIC -I${shim}/x86
                             -isystem ${PMUSIM_PROFILERS}/kernprof)

pmusim_guest(kernprof ARCH x86 SOURCES tests/sampling.c tests/subjects.S LIBRARIES kernprof)
pmusim_guest_test(kernprof ARCH x86 MACHINES p6)

pmusim_guest(kernprof-misuse ARCH x86 SOURCES tests/misuse.c tests/subjects.S LIBRARIES kernprof)
pmusim_guest_test(kernprof-misuse ARCH x86 MACHINES p6 MISUSE)
