foreach(tool avr32cc support cli analysis/verify analysis/lint trace gdb exec analysis/report test
        dev/random dev/fuzz dev/bench dev/checks dev/setup dev/package)
    add_subdirectory(${tool})
endforeach()
