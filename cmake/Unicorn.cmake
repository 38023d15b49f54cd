# Builds Unicorn with the patches of cpu/unicorn/patches, and defines the target `Unicorn`.

set(PMUSIM_UNICORN_ARCHIVE "" CACHE FILEPATH "Unicorn's release archive, in place of fetching it")
set(PMUSIM_UNICORN_PREFIX "" CACHE PATH "A patched Unicorn, in source/ and build/, in place of building it")
option(PMUSIM_PORTABLE "Leave out the code generation that is tuned for x86-64 hosts" OFF)

file(GLOB patches CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpu/unicorn/patches/*.patch)
set(unicorn_script ${PROJECT_SOURCE_DIR}/tools/setup/unicorn.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches} ${unicorn_script})

set(prefix ${PMUSIM_UNICORN_PREFIX})
if(NOT prefix)
    execute_process(COMMAND ${unicorn_script} build ${PMUSIM_UNICORN_ARCHIVE}
                    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
endif()
set(Unicorn_SOURCE ${prefix}/source)
set(Unicorn_BUILD ${prefix}/build)

set(archives unicorn-static x86_64-softmmu arm-softmmu mips-softmmu mipsel-softmmu unicorn-common)
list(TRANSFORM archives REPLACE .+ "${Unicorn_BUILD}/lib\\0.a")
add_library(Unicorn INTERFACE IMPORTED)
target_include_directories(Unicorn INTERFACE ${Unicorn_SOURCE}/include)
target_link_libraries(Unicorn INTERFACE ${archives} Threads::Threads m)
