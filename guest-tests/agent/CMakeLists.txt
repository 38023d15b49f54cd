# The agent, as a static Linux program for each architecture of tools/linux/architectures.c.
set(x86_64 --target=x86_64-linux-gnu -march=core2 -mno-mmx -mno-sse)
set(arm --target=armv7a-linux-gnueabi -mfloat-abi=soft -meabi gnu)
set(aarch64 --target=aarch64-linux-gnu -mgeneral-regs-only)
set(riscv64 --target=riscv64-linux-gnu -march=rv64imac -mabi=lp64 -mno-relax)

add_custom_target(agents)
foreach(arch x86_64 arm aarch64 riscv64)
    pmusim_guest_architecture(linux_${arch} FLAGS ${${arch}})
    pmusim_guest(agent ARCH linux_${arch} BARE
                 SOURCES entry.S command.c files.c link.c main.c system.c ../runtime/string.c
                 LINKER_SCRIPT agent.ld LINK_OPTIONS --strip-all -z max-page-size=4096)
    add_dependencies(agents guest_linux_${arch}_agent)
endforeach()

# For the tests and the benchmark.
foreach(arch arm aarch64 riscv64)
    foreach(turns 100000 1100000)
        pmusim_guest(subject_${turns} ARCH linux_${arch} BARE SOURCES entry.S subject.c LINKER_SCRIPT agent.ld
                     OPTIONS -DTURNS=${turns} -fno-omit-frame-pointer LINK_OPTIONS -z max-page-size=4096)
    endforeach()
endforeach()
