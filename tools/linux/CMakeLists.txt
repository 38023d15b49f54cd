pmusim_sources(sources .)
add_library(pmusim_linux STATIC ${sources})
target_link_libraries(pmusim_linux PUBLIC pmusim_support PRIVATE Archive PkgConfig::XxHash)
target_link_options(pmusim_linux INTERFACE LINKER:--build-id) # for the key of a cached boot

add_dependencies(pmusim_linux agents)
set(directory ${PROJECT_BINARY_DIR}/guest-tests/agent)
set(agents x86_64 arm aarch64 riscv64)
list(TRANSFORM agents REPLACE .+ "${directory}/linux_\\0/agent.elf")
set_source_files_properties(architectures.c PROPERTIES COMPILE_DEFINITIONS AGENTS="${directory}"
                                                       OBJECT_DEPENDS "${agents}")
