foreach(arch x86 x86_64)
    pmusim_original(ds ARCH ${arch} SOURCE x86-ds/ds.c SHIM x86)
    pmusim_guest(ds-tasks ARCH ${arch} SOURCES tests/tasks.c scheduler.c ../common/slab.c
                 LIBRARIES ds)
    pmusim_guest(ds-bugs ARCH ${arch} SOURCES tests/bugs.c ../common/slab.c LIBRARIES ds)
endforeach()

pmusim_guest_test(ds-tasks ARCH x86 MACHINES pentium-m netburst core2)
pmusim_guest_test(ds-tasks ARCH x86 MACHINES pentium-m VARIANT paging APPEND paging=1)
pmusim_guest_test(ds-tasks ARCH x86_64 MACHINES core2)
pmusim_guest_test(ds-bugs ARCH x86 MACHINES core2 ALSO_ON pentium-m netburst penryn)
pmusim_guest_test(ds-bugs ARCH x86_64 MACHINES core2)
