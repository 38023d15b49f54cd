pmusim_original(perf ARCH bfin SOURCE blackfin-perf/perf_event.c SHIM bfin)

foreach(name raw bugs)
    pmusim_guest(perf-${name} ARCH bfin SOURCES tests/${name}.c tests/subject.c tests/subjects.S core.c
                 LIBRARIES perf OPTIONS -I${shim}/bfin -I${shim}/common)
endforeach()
pmusim_guest_test(perf-raw ARCH bfin MISUSE)
pmusim_guest_test(perf-bugs ARCH bfin MISUSE)
pmusim_guest_test(perf-bugs ARCH bfin VARIANT zeroed APPEND bug=zeroed MISUSE SAYS "zeroed")
pmusim_guest_test(perf-bugs ARCH bfin VARIANT corrupted APPEND bug=corrupted MISUSE SAYS "changed")
