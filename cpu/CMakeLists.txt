pmusim_sources(sources core interpreter isa timing unicorn)
list(FILTER sources EXCLUDE REGEX "^(unicorn/tcg|isa/avr32/encoding)/") # these have their own targets
add_library(pmusim_cpu STATIC ${sources})
target_link_libraries(pmusim_cpu PUBLIC pmusim_common PRIVATE pmusim_avr32_isa Unicorn Capstone PkgConfig::Mpfr)

add_subdirectory(interpreter)
add_subdirectory(timing)
add_subdirectory(unicorn)
file(GLOB lists CONFIGURE_DEPENDS isa/*/CMakeLists.txt)
foreach(list ${lists})
    cmake_path(GET list PARENT_PATH directory)
    add_subdirectory(${directory})
endforeach()
