add_custom_target(workloads)

set(x86_tracing x86/tracing.c)
set(x86_64_tracing x86/tracing.c)

foreach(arch IN LISTS PMUSIM_GUEST_ARCHITECTURES)
    pmusim_guest(trivial ARCH ${arch} SOURCES trivial.c)
    add_dependencies(workloads guest_${arch}_trivial)

    foreach(name alu calls indirect large sort stores)
        pmusim_guest(${name} ARCH ${arch} SOURCES ${name}.c harness.c ${${arch}_tracing}
                     LIBRARIES profiler)
        add_dependencies(workloads guest_${arch}_${name})
        pmusim_guest_test(${name} ARCH ${arch} VARIANT counting APPEND "scale=0.002")
        pmusim_guest_test(${name} ARCH ${arch} VARIANT sampling APPEND "scale=0.002 period=10000")
    endforeach()
endforeach()

pmusim_guest(x87 ARCH x86 SOURCES x86/x87.c harness.c ${x86_tracing} LIBRARIES profiler)
add_dependencies(workloads guest_x86_x87)
pmusim_guest_test(x87 ARCH x86 APPEND "scale=0.004 period=10000")

pmusim_guest(parallel ARCH x86 SOURCES parallel.c)
add_dependencies(workloads guest_x86_parallel)
pmusim_guest_test(parallel ARCH x86 ONCE APPEND "busy=3 rounds=6" OPTIONS --cpus 5)
