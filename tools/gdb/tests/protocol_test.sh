#!/usr/bin/env bash
# Usage: protocol_test.sh BUILD_DIRECTORY
#
# For the machines that Debian's GDB does not know, and for what GDB never sends.
set -euo pipefail
# shellcheck source=tools/dev/testing/gdb_server.sh
source "$(dirname "$0")/../../dev/testing/gdb_server.sh"
# shellcheck source=tools/dev/testing/gdb_client.sh
source "$(dirname "$0")/../../dev/testing/gdb_client.sh"

# expect PACKET PATTERN
expect() {
    ask "$1"
    # shellcheck disable=SC2053 # it is a pattern
    if [[ $reply != $2 ]]; then
        echo "'$1' gave '$reply', not '$2'"
        exit 1
    fi
}

# symbol GUEST NAME
symbol() {
    readelf --syms --wide "$1" | awk -v name="$2" '$8 == name || $8 == "_" name { print $2 }'
}

# in_order ARCH WORD
in_order() {
    local word
    printf -v word %08x "$2"
    [[ $1 == avr32 ]] || word=${word:6:2}${word:4:2}${word:2:2}${word:0:2}
    echo "$word"
}

test_own_cores_go_back_to_the_cause() {
    local -A pc_number=([bfin]=35 [avr32]=f)
    for arch in "${!pc_number[@]}"; do
        guest=$replay/$arch/rounds.elf
        [[ -f $guest ]] || continue # the build has a skipped test for that
        expect_status 0 pmusim run --record t "$guest"
        expect_status 0 pmusim trace dump --json --kind overflow t
        cause=$(jq -rs '.[0].pc' out)
        handler=$(symbol "$guest" on_overflow)
        variable=$(symbol "$guest" last_round)

        serve replay t
        connect "$port"
        expect bs '*replaylog:begin*'
        expect "Z0,$handler,2" OK
        expect c 'T05*'
        expect g "*$(in_order "$arch" "0x$handler")"
        expect "z0,$handler,2" OK
        monitor 'break overflow'
        expect bc 'T05*'
        expect bs 'T05*'
        expect "p${pc_number[$arch]}" "$(in_order "$arch" "$cause")"
        monitor 'delete overflow'
        expect "Z2,$variable,4" OK
        expect c 'T05*watch:*'
        expect "m$variable,4" "$(in_order "$arch" 1)"
        expect "M$variable,1:05" E01
        expect "z2,$variable,4" OK
        expect c W00
        expect_end 0
    done
}

test_the_past_has_the_same_input() {
    serve run "$replay/mips/echo.elf" <<<'abcdefgh~'
    connect "$port"
    monitor 'goto 1500'
    ask g
    first=$reply
    monitor 'goto 3'
    monitor 'goto 1499'
    expect s 'T05*'
    expect g "$first"
    expect c W07
    expect_end 7
    expect_lines server.out ready 'abcdefgh~' 'polls=*'
}

test_control_c_stops_a_guest_and_nonsense_does_no_harm() {
    guests spin
    serve run spin.elf
    expect_refusal "--gdb: cannot listen on port $port*" run --gdb "$port" spin.elf
    connect "$port"
    send c
    sleep 0.2
    printf '\x03' >&3
    receive
    [[ $reply == T02* ]]
    printf %s "\$g#00" >&3
    expect me0000000,4 E01
    expect M1000,ffffffffff:00 E01
    expect P999=00 E01
    expect G12 E01
    expect Z2,0,0 E01
    expect qNothing ''
    send c
    exec 3>&-
    expect_end 137
}

run_cases
