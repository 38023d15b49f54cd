foreach(tool support avr32cc analysis/verify analysis/report analysis/sweep analysis/diff
        linux files trace gdb run exec test cli
        dev/testing dev/random dev/differential dev/fuzz dev/bench dev/checks dev/setup dev/package)
    add_subdirectory(${tool})
endforeach()
