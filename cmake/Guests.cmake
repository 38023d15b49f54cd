# Builds guests and runs them as tests. Include this file from any directory; see docs/internals/contributing.md.
#
# Guests are cross-compiled by custom commands, since CMake has one toolchain for each build.

include_guard(GLOBAL)

find_program(PMUSIM_GUEST_CC NAMES clang REQUIRED DOC "The compiler for guests")
find_program(PMUSIM_GUEST_LD NAMES ld.lld REQUIRED DOC "The linker for guests")

# pmusim_guest_architecture(NAME [FAMILY name] FLAGS flag... [COMPILER command... TIDY_FLAGS flag...]
#                           [LINKER command...] [ARCHIVER program] [LINK_LIBRARIES file...]
#                           [DEPENDS target-or-file...])
#
# An architecture is its tools, and the directories named after its family under guest-tests/.
# The tools are clang, lld and the host's ar unless others are named. A COMPILER takes GCC's options, -MD
# among them, and a LINKER takes ld's. Either may be $<TARGET_FILE:...>, with the target in DEPENDS.
# clang-tidy reads another compiler's C with TIDY_FLAGS in place of FLAGS. LINK_LIBRARIES end every
# link.
function(pmusim_guest_architecture name)
    set(lists FAMILY FLAGS COMPILER TIDY_FLAGS LINKER ARCHIVER LINK_LIBRARIES DEPENDS)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "${lists}")
    if(NOT arg_FAMILY)
        set(arg_FAMILY ${name})
    endif()
    if(NOT arg_COMPILER)
        set(arg_COMPILER ${PMUSIM_GUEST_CC} -nostdlibinc -Qunused-arguments)
        set(arg_TIDY_FLAGS ${arg_FLAGS})
    endif()
    if(NOT arg_LINKER)
        set(arg_LINKER ${PMUSIM_GUEST_LD})
    endif()
    if(NOT arg_ARCHIVER)
        set(arg_ARCHIVER ${CMAKE_AR})
    endif()
    foreach(list IN LISTS lists)
        set_property(GLOBAL PROPERTY PMUSIM_GUEST_${list}_${name} "${arg_${list}}")
    endforeach()
endfunction()

# The x86 runtime's traps save only the integer registers, so C must leave the others alone.
pmusim_guest_architecture(x86 FLAGS --target=i386-unknown-none-elf -march=pentium3 -mno-mmx -mno-sse)
pmusim_guest_architecture(x86_64 FLAGS --target=x86_64-unknown-none-elf -march=core2 -mno-mmx
                                       -mno-sse -mno-red-zone)

# The same goes for the floating-point registers here.
set(flags -march=mips32r2 -msoft-float -mno-abicalls -G0)
pmusim_guest_architecture(mips FLAGS --target=mips-unknown-none-elf ${flags})
pmusim_guest_architecture(mipsel FAMILY mips FLAGS --target=mipsel-unknown-none-elf ${flags})
set(flags -mcpu=cortex-a9 -mfloat-abi=soft -mno-unaligned-access -meabi gnu)
pmusim_guest_architecture(arm FLAGS --target=armv7a-unknown-linux-gnueabi ${flags})
pmusim_guest_architecture(thumb FAMILY arm FLAGS --target=armv7a-unknown-linux-gnueabi -mthumb
                          -Wa,-mthumb ${flags})

pmusim_guest_architecture(aarch64
    FLAGS --target=aarch64-unknown-linux-gnu -mcpu=cortex-a53 -mgeneral-regs-only -mstrict-align
          -mno-outline-atomics)

# Compilers use RISC-V's floating-point registers only for floating point. lld 14 cannot relax,
# and clang calls mcount only for Linux.
set(flags -mcmodel=medany -mno-relax)
pmusim_guest_architecture(riscv64 FAMILY riscv
                          FLAGS --target=riscv64-unknown-linux-gnu -march=rv64gc -mabi=lp64d ${flags})
pmusim_guest_architecture(riscv32 FAMILY riscv
                          FLAGS --target=riscv32-unknown-linux-gnu -march=rv32imafc -mabi=ilp32f ${flags})

include(${CMAKE_CURRENT_LIST_DIR}/Avr32.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Blackfin.cmake)

set_property(GLOBAL PROPERTY PMUSIM_GUEST_C_FLAGS
             -std=c11 -O2 -ffreestanding -fno-omit-frame-pointer -fno-stack-protector
             -fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections
             -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
             -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wcast-qual)

function(_pmusim_json_string result text)
    string(REGEX REPLACE "([\\\"])" "\\\\\\1" text "${text}")
    set(${result} "\"${text}\"" PARENT_SCOPE)
endfunction()

# A file that is built more than once is checked as it is built first.
function(_pmusim_record_compile_command source)
    get_property(recorded GLOBAL PROPERTY PMUSIM_GUEST_RECORDED)
    if(source IN_LIST recorded)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY PMUSIM_GUEST_RECORDED ${source})
    _pmusim_json_string(directory "${CMAKE_CURRENT_BINARY_DIR}")
    _pmusim_json_string(file "${source}")
    set(arguments "")
    foreach(argument IN LISTS ARGN)
        _pmusim_json_string(argument "${argument}")
        string(APPEND arguments "${argument}, ")
    endforeach()
    set_property(GLOBAL APPEND PROPERTY PMUSIM_GUEST_COMMANDS
                 "{\"directory\": ${directory}, \"file\": ${file}, \"arguments\": [${arguments}${file}]}")
endfunction()

# Lets `clang-tidy -p build/guest-tests` check guest C with the flags that build it.
function(_pmusim_write_compile_commands)
    get_property(commands GLOBAL PROPERTY PMUSIM_GUEST_COMMANDS)
    list(JOIN commands ",\n" commands)
    file(WRITE ${PROJECT_BINARY_DIR}/guest-tests/compile_commands.json "[\n${commands}\n]\n")
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL _pmusim_write_compile_commands)

# Sets a variable for each of arg_ARCH's tools, such as arch_LINKER.
macro(_pmusim_get_architecture)
    foreach(list FAMILY FLAGS COMPILER TIDY_FLAGS LINKER ARCHIVER LINK_LIBRARIES DEPENDS)
        get_property(arch_${list} GLOBAL PROPERTY PMUSIM_GUEST_${list}_${arg_ARCH})
    endforeach()
endmacro()

# Compiles the caller's arg_SOURCES for arg_ARCH with arg_OPTIONS, and sets `objects`.
function(_pmusim_compile_guest target)
    get_property(c_flags GLOBAL PROPERTY PMUSIM_GUEST_C_FLAGS)
    if(NOT arch_COMPILER OR NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "${target} needs SOURCES and an ARCH that cmake/Guests.cmake knows")
    endif()
    set(objects "")
    foreach(source IN LISTS arg_SOURCES)
        get_filename_component(source ${source} ABSOLUTE)
        file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
        string(MAKE_C_IDENTIFIER ${name} stem)
        set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${stem}.o)
        set(flags -g -fno-pic -I${PROJECT_SOURCE_DIR}/guest-tests -I${PROJECT_SOURCE_DIR}/include)
        if(PMUSIM_WERROR)
            list(APPEND flags -Werror)
        endif()
        if(source MATCHES "\\.c$")
            list(APPEND flags ${c_flags})
            _pmusim_record_compile_command(${source} ${PMUSIM_GUEST_CC} -nostdlibinc
                                           ${arch_TIDY_FLAGS} ${flags} ${arg_OPTIONS} -c)
        endif()
        file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir)
        add_custom_command(OUTPUT ${object}
                           COMMAND ${arch_COMPILER} ${arch_FLAGS} ${flags} ${arg_OPTIONS}
                                   -c ${source} -o ${object} -MD -MF ${object}.d
                           DEPENDS ${source} ${arch_DEPENDS}
                           DEPFILE ${object}.d
                           COMMENT "Building ${arg_ARCH} guest object ${name}"
                           VERBATIM)
        list(APPEND objects ${object})
    endforeach()
    set(objects ${objects} PARENT_SCOPE)
endfunction()

# pmusim_guest_library(NAME ARCH arch SOURCES file... [OPTIONS flag...])
#
# Builds build/guest-tests/lib/ARCH/libNAME.a.
function(pmusim_guest_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH" "SOURCES;OPTIONS")
    set(target guest_${arg_ARCH}_lib${name})
    set(archive ${PROJECT_BINARY_DIR}/guest-tests/lib/${arg_ARCH}/lib${name}.a)
    _pmusim_get_architecture()
    _pmusim_compile_guest(${target})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/guest-tests/lib/${arg_ARCH})
    add_custom_command(OUTPUT ${archive}
                       COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
                       COMMAND ${arch_ARCHIVER} rcs ${archive} ${objects}
                       DEPENDS ${objects}
                       COMMENT "Linking ${arg_ARCH} guest library lib${name}.a"
                       VERBATIM)
    add_custom_target(${target} ALL DEPENDS ${archive})
endfunction()

# pmusim_guest(NAME ARCH arch SOURCES file... [BARE] [SYMBOLS] [LIBRARIES name...]
#              [OPTIONS flag...] [LINK_OPTIONS flag...] [LINKER_SCRIPT file])
#
# Builds ARCH/NAME.elf under the current binary directory from .c and .S files. The target is
# guest_ARCH_NAME, and its property GUEST_FILE holds the path. A BARE guest does without the
# runtime, and brings its own _start. One with SYMBOLS is linked twice, to hold the table of its
# functions that kernel/symbols.h reads.
function(pmusim_guest name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "BARE;SYMBOLS" "ARCH;LINKER_SCRIPT"
                          "SOURCES;LIBRARIES;OPTIONS;LINK_OPTIONS")
    set(target guest_${arg_ARCH}_${name})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${arg_ARCH}/${name}.elf)
    _pmusim_get_architecture()
    _pmusim_compile_guest(${target})

    set(script ${PROJECT_SOURCE_DIR}/guest-tests/runtime/${arch_FAMILY}/guest.ld)
    if(arg_LINKER_SCRIPT)
        get_filename_component(script ${arg_LINKER_SCRIPT} ABSOLUTE)
    endif()
    if(NOT arg_BARE)
        list(APPEND arg_LIBRARIES runtime)
    endif()
    add_custom_target(${target} ALL DEPENDS ${file})
    set_target_properties(${target} PROPERTIES GUEST_FILE ${file})
    foreach(library IN LISTS arg_LIBRARIES)
        list(APPEND objects ${PROJECT_BINARY_DIR}/guest-tests/lib/${arg_ARCH}/lib${library}.a)
        add_dependencies(${target} guest_${arg_ARCH}_lib${library})
    endforeach()

    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${arg_ARCH})
    set(link COMMAND ${arch_LINKER} -T ${script} ${arg_LINK_OPTIONS} ${objects}
                     ${arch_LINK_LIBRARIES} -o ${file})
    if(arg_SYMBOLS)
        set(table ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/symbols)
        set(link ${link} --defsym=symbol_table=0
                 COMMAND ${PROJECT_SOURCE_DIR}/guest-tests/kernel/symbols.sh ${file} ${table}.s
                 COMMAND ${arch_COMPILER} ${arch_FLAGS} -c ${table}.s -o ${table}.o
                 ${link} ${table}.o)
    endif()
    add_custom_command(OUTPUT ${file} ${link}
                       DEPENDS ${objects} ${script} ${arch_DEPENDS}
                       COMMENT "Linking ${arg_ARCH} guest ${name}.elf"
                       VERBATIM)
endfunction()

# pmusim_guest_per_entry(PREFIX ARCH arch SOURCE file)
#
# Builds the bare guest PREFIX_NAME for each line "GUEST NAME" of an assembly file, with NAME as its
# entry point. Sets PREFIX_targets.
function(pmusim_guest_per_entry prefix)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH;SOURCE" "")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_SOURCE})
    file(STRINGS ${arg_SOURCE} entries REGEX "^GUEST ")
    list(TRANSFORM entries REPLACE "^GUEST " "")
    foreach(entry IN LISTS entries)
        pmusim_guest(${prefix}_${entry} ARCH ${arg_ARCH} BARE SOURCES ${arg_SOURCE}
                     LINK_OPTIONS --entry=${entry})
    endforeach()
    list(TRANSFORM entries PREPEND guest_${arg_ARCH}_${prefix}_)
    set(${prefix}_targets ${entries} PARENT_SCOPE)
endfunction()

# Writes the test file for one machine, or for the guest's default one, and adds its tests.
function(_pmusim_add_guest_tests name guest_file machine runs)
    set(options "")
    foreach(option IN LISTS arg_OPTIONS)
        _pmusim_json_string(option "${option}")
        list(APPEND options "${option}")
    endforeach()
    list(JOIN options ", " options)
    _pmusim_json_string(guest_file "${guest_file}")
    set(keys "\"format\": 1, \"guest\": ${guest_file}, \"options\": [${options}]")
    if(arg_SAYS)
        list(JOIN arg_SAYS "\", \"" texts)
        string(APPEND keys ", \"stderr_contains\": [\"${texts}\"]")
    endif()
    if(machine)
        string(APPEND name "/${machine}")
        string(APPEND keys ", \"machine\": \"${machine}\"")
    endif()
    set(test_file ${PROJECT_BINARY_DIR}/test-files/${name}.test.json)
    file(GENERATE OUTPUT ${test_file} CONTENT "{${keys}}\n")

    foreach(run IN LISTS runs)
        add_test(NAME ${name}/${run}
                 COMMAND ${PROJECT_SOURCE_DIR}/tools/dev/testing/guest_test.sh ${PROJECT_BINARY_DIR}
                         ${test_file} ${run})
        set_tests_properties(${name}/${run} PROPERTIES LABELS guest TIMEOUT 300)
        if(run STREQUAL verify-step)
            set_property(TEST ${name}/${run} APPEND PROPERTY LABELS thorough)
        endif()
    endforeach()
endfunction()

# pmusim_guest_test(GUEST ARCH arch [MACHINES name...] [VARIANT word] [APPEND text]
#                   [ALSO_ON name...] [OPTIONS flag...] [NO_VERIFY] [NO_LINT] [ONCE]
#                   [MISUSE [SAYS text...]])
#
# Runs a guest through `pmusim test` with --lint and --strict, as the tests
# "DIRECTORY/ARCH/GUEST[-VARIANT][/MACHINE]/RUN". tools/dev/testing/guest_test.sh says what the runs are.
# A guest that commits MISUSE on purpose may draw warnings of any kind, and has to draw those that it
# SAYS. With ONCE, and on the machines of ALSO_ON, the step engine is not verified.
function(pmusim_guest_test guest)
    cmake_parse_arguments(PARSE_ARGV 1 arg "MISUSE;NO_LINT;NO_VERIFY;ONCE" "ARCH;VARIANT;APPEND"
                          "ALSO_ON;MACHINES;OPTIONS;SAYS")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "pmusim_guest_test(${guest}) does not know ${arg_UNPARSED_ARGUMENTS}")
    endif()
    get_target_property(file guest_${arg_ARCH}_${guest} GUEST_FILE)
    file(RELATIVE_PATH directory ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    set(name ${directory}/${arg_ARCH}/${guest})
    if(arg_VARIANT)
        string(APPEND name -${arg_VARIANT})
    endif()
    if(arg_APPEND)
        list(APPEND arg_OPTIONS --append ${arg_APPEND})
    endif()
    if(NOT arg_NO_LINT)
        list(APPEND arg_OPTIONS --lint)
    endif()
    if(NOT arg_MISUSE)
        list(APPEND arg_OPTIONS --strict)
    endif()

    # The verifier sees every instruction, so only a run without it takes the fast engine's own path.
    set(runs verify-step verify-fast)
    set(one_run verify-fast-and-replay)
    if(arg_NO_VERIFY)
        set(runs replay)
        set(one_run replay)
    endif()
    if(arg_ONCE)
        set(runs ${one_run})
    endif()
    foreach(machine IN LISTS arg_ALSO_ON)
        _pmusim_add_guest_tests(${name} ${file} ${machine} ${one_run})
    endforeach()
    if(NOT arg_MACHINES)
        _pmusim_add_guest_tests(${name} ${file} "" "${runs}")
    endif()
    foreach(machine IN LISTS arg_MACHINES)
        _pmusim_add_guest_tests(${name} ${file} ${machine} "${runs}")
    endforeach()
endfunction()

# Stands in for a test that cannot be built here. It is skipped with the reason, and fails in CI.
function(pmusim_skipped_test name reason)
    file(RELATIVE_PATH directory ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    add_test(NAME ${directory}/${name}
             COMMAND sh -c "echo \"$0\"; test \"$CI\" = true && exit 1; exit 77" "${reason}")
    set_tests_properties(${directory}/${name} PROPERTIES LABELS guest SKIP_RETURN_CODE 77)
    message(STATUS "Skipping ${directory}/${name}: ${reason}")
endfunction()
