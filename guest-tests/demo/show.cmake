# Runs the demo guest, and adds the simulator's true totals beside the guest's own.
#
#   cmake -DPMUSIM=program -DGUEST=file -DSTATS=file -P show.cmake

execute_process(COMMAND ${PMUSIM} run --machine p6 --strict --stats ${STATS} ${GUEST}
                INPUT_FILE /dev/null OUTPUT_VARIABLE output RESULT_VARIABLE status)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "${PMUSIM} ended with status ${status}\n${output}")
endif()
file(READ ${STATS} stats)

function(add_column label text)
    string(LENGTH "${text}" length)
    math(EXPR length "10 - ${length}")
    string(REPEAT " " ${length} padding)
    string(REGEX REPLACE "(\n  ${label} [^\n]*)" "\\1${padding}${text}" output "${output}")
    set(output "${output}" PARENT_SCOPE)
endfunction()

# The arguments after the label are the path of its total in the stats.
macro(add_total label)
    string(JSON total GET "${stats}" ${ARGN})
    if(NOT output MATCHES "\n  ${label} +${total}\n")
        message(FATAL_ERROR "pmusim counted ${total} ${label}, and the guest did not:\n${output}")
    endif()
    add_column("${label}" ${total})
endmacro()

add_column(total pmusim)
add_total("user instructions" levels user instructions)
add_total("overflow interrupts" pmu interrupts)

execute_process(COMMAND ${CMAKE_COMMAND} -E echo "\n${output}")
