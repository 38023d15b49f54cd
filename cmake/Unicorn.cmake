# Builds Unicorn with the patches of cpu/unicorn/patches, and defines the target `Unicorn`.

set(PMUSIM_UNICORN_ARCHIVE "" CACHE FILEPATH "Unicorn's release archive, in place of fetching it")
set(PMUSIM_UNICORN_TREE "" CACHE PATH "A tree from `unicorn.sh edit`, in place of the patch series")
option(PMUSIM_PORTABLE "Leave out the code generation that is tuned for x86-64 hosts" OFF)

file(GLOB patches CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpu/unicorn/patches/*.patch)
set(unicorn_script ${PROJECT_SOURCE_DIR}/tools/dev/setup/unicorn.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches} ${unicorn_script})

if(PMUSIM_UNICORN_TREE)
    set(Unicorn_SOURCE ${PMUSIM_UNICORN_TREE})
    set(Unicorn_BUILD ${PROJECT_BINARY_DIR}/unicorn)
    execute_process(COMMAND ${unicorn_script} update ${Unicorn_SOURCE} ${Unicorn_BUILD}
                    COMMAND_ERROR_IS_FATAL ANY)
else()
    execute_process(COMMAND ${unicorn_script} build ${PMUSIM_UNICORN_ARCHIVE}
                    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    set(Unicorn_SOURCE ${prefix}/source)
    set(Unicorn_BUILD ${prefix}/build)
endif()

set(archives unicorn-static x86_64-softmmu arm-softmmu aarch64-softmmu mips-softmmu mipsel-softmmu
    riscv32-softmmu riscv64-softmmu unicorn-common)
list(TRANSFORM archives REPLACE .+ "${Unicorn_BUILD}/lib\\0.a")
add_library(Unicorn INTERFACE IMPORTED)
target_include_directories(Unicorn INTERFACE ${Unicorn_SOURCE}/include)
target_link_libraries(Unicorn INTERFACE ${archives} Threads::Threads m)
