foreach(tool avr32cc cli verify lint trace gdb exec report test random fuzz bench checks setup package)
    add_subdirectory(${tool})
endforeach()
