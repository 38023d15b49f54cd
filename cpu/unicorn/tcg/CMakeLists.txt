# This directory sees Unicorn's private headers, and is compiled once for each target, as Unicorn is.
function(pmusim_add_translator target family)
    set(library pmusim_tcg_${target})
    add_library(${library} OBJECT buffer.c caches.c emit.c observe.c prediction.c tally.c target.c)
    set(directories glib_compat include qemu qemu/include qemu/tcg qemu/tcg/${host} qemu/target/${family})
    list(TRANSFORM directories PREPEND ${Unicorn_SOURCE}/)
    target_include_directories(${library} SYSTEM PRIVATE ${directories} ${Unicorn_BUILD}
                               ${Unicorn_BUILD}/${target}-softmmu)
    target_compile_definitions(${library} PRIVATE NEED_CPU_H PMUSIM_PORTABLE=$<BOOL:${PMUSIM_PORTABLE}>)
    target_compile_options(${library} PRIVATE "SHELL:-include ${target}.h")
    set_target_properties(${library} PROPERTIES C_EXTENSIONS ON)
    target_sources(pmusim_cpu PRIVATE $<TARGET_OBJECTS:${library}>)
endfunction()

string(REPLACE x86_64 i386 host ${CMAKE_SYSTEM_PROCESSOR})
pmusim_add_translator(x86_64 i386)
pmusim_add_translator(arm arm)
pmusim_add_translator(mips mips)
pmusim_add_translator(mipsel mips)
