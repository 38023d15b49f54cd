#!/usr/bin/env bash
# pmusim exec: streams, statuses and traces.
# shellcheck disable=SC2016 # the guest's shell expands them
set -euo pipefail
# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "$0")/common.sh"

test_streams_stay_apart_and_the_status_is_the_commands() {
    echo in >input
    expect_status 3 pmusim exec -- sh -c 'cat; echo two >/dev/stdout; echo error >&2; echo three; exit 3' <input
    expect_lines out in two three
    expect_lines err error
    expect_status 139 pmusim exec sh -c 'sleep 1000 & kill -SEGV $$'
}

test_input_is_taken_only_as_far_as_it_is_read() {
    mkfifo open
    exec 3<>open
    timeout 60 pmusim exec sleep 3 <open
    printf '%s\n' one two three four five >lines
    local script='read x; read -t 5 y; echo "$x $y"'
    { pmusim exec bash -c "$script" && pmusim exec sleep 2 && cat; } <lines >out
    expect_lines out 'one two' three four five
    cat lines >&3
    pmusim exec bash -c "$script; head -c 2 /dev/stdin; echo" <open >out
    head -n 3 <open >>out
    expect_lines out 'one two' th ree four five
}

test_the_timing_of_input_does_not_show() {
    local script='read -t 5 first; echo "$first"; md5sum'
    seq 30000 | pmusim exec --stats fast.json bash -c "$script" >out
    { sleep 0.4 && seq 100 && sleep 0.3 && seq 101 30000; } | pmusim exec --stats slow.json bash -c "$script" >/dev/null
    expect_lines out 1 "$(seq 2 30000 | md5sum)"
    cmp fast.json slow.json
}

# type_after TEXT KEYS waits for the text on the screen.
type_after() {
    timeout 60 sh -c 'until grep -qs "$0" screen; do sleep 0.05; done' "$1"
    printf '%b' "$2"
}

test_a_terminal_gives_an_interactive_shell() {
    {
        type_after ready 'tty; stty size; sh -c "echo slee""ping; sleep 600"\r'
        type_after sleeping '\003'
        type_after '\^C' 'exit 7\r'
    } | script -qfec 'stty rows 31 cols 97; pmusim exec --env PS1=ready bash --norc; echo "status $?"' /dev/null >screen
    expect_in screen /dev/pts/0 '31 97' 'status 7'
}

test_a_run_that_is_measured_has_no_terminal() {
    echo typed | script -qec "pmusim exec --stats s.json sh -c 'test -t 1 || read line; echo \"got \$line\"'" /dev/null >out
    expect_in out 'got typed'
}

test_writers_that_open_stdout_anew_lose_nothing() {
    pmusim exec sh -c 'echo one | tee /dev/stdout; exec 3>/dev/stdout; echo a longer line; echo two >&3; whoami' >out
    expect_lines out one one 'a longer line' two root
}

test_loopback_works() {
    expect_status 0 pmusim exec "$subject" loopback
}

test_a_lack_of_memory_is_named() {
    expect_status 137 pmusim exec tail /dev/zero
    expect_lines err 'pmusim: the guest ran out of its 512M of memory, * raise --memory'
}

test_a_limit_is_reported_as_it_was_given() {
    expect_status 124 pmusim exec --max-insns 5000000 yes
    expect_lines err 'pmusim: the limit of 5,000,000 instructions was reached'
}

test_a_thread_can_exit() {
    expect_status 0 pmusim exec "$subject" thread
}

test_a_missing_instruction_is_named() {
    local names=(popcnt crc32 pcmpgtq pcmpistri aesenc pclmulqdq movbe vaddps vpxor vzeroupper andn shlx adcx rdrand rdtscp xgetbv) name
    expect_status 132 pmusim exec -m penryn "$subject" lacks_vaddps
    expect_lines err "pmusim: SIGILL at 0x*: penryn lacks the instruction 'vaddps %ymm0, %ymm1, %ymm2' (c5 f4 58 d0 *"
    pmusim exec -m penryn sh -c 'for name; do "$0" "lacks_$name"; echo "$name $?"; done' "$subject" "${names[@]}" >out 2>err
    expect_lines out "${names[@]/%/ 132}"
    for name in "${names[@]}"; do
        expect_in err "lacks the instruction '$name"
    done
}

test_the_default_machine_has_those_instructions() {
    expect_status 0 pmusim exec --stats stats.json sh -ec 'for name; do "$0" "lacks_$name"; done' "$subject" popcnt aesenc vaddps shlx
    expect_json stats.json '.machine == "icelake"'
}

test_a_panic_shows_the_kernels_last_words() {
    expect_status 126 pmusim exec sh -c 'echo c >/proc/sysrq-trigger'
    expect_in err 'Kernel panic - not syncing: sysrq triggered crash' 'pmusim: the kernel has panicked'
}

test_bad_usage() {
    guests hello
    echo text >plain
    chmod +x plain
    expect_refusal 'no command given; usage: pmusim exec *' exec
    expect_refusal 'plain: command not found in PATH; for the file here, write ./ before it' exec plain
    expect_refusal './absent: cannot open: No such file or directory' exec ./absent
    expect_refusal 'the guest cannot run ./plain: Exec format error; *' exec ./plain
    expect_refusal '--copy: absent: cannot open: No such file or directory' exec --copy absent true
    expect_refusal '--root: absent: cannot open: No such file or directory' exec --root absent true
    expect_refusal '--write: absent/file: No such file or directory' exec --write absent/file true
    expect_refusal '--modules: .: has no modules of Linux *' exec --modules . true
    expect_refusal 'plain: is an input of this run; give --stats another file' exec --stats plain sh -c 'cat <plain'
    expect_refusal "--env: 'NAME' is not NAME=VALUE" exec --env NAME true
    expect_refusal 'absent: cannot open: No such file or directory' exec --kernel absent true
    expect_refusal '*hello.elf*' exec --kernel hello.elf true
    XDG_CACHE_HOME=$PWD/empty PATH=$build expect_refusal 'apt could not fetch * --kernel FILE*' exec /bin/true
}

test_a_run_replays_under_the_other_engine() {
    echo read >file
    echo in | expect_status 4 pmusim exec --record run.trace --stats run.json sh -c 'cat - file; echo error >&2; head -c 9 /dev/urandom >made; exit 4'
    [[ $(stat -c %a run.trace) == 600 ]]
    rm made file
    expect_status 4 pmusim replay --engine step --stats replay.json run.trace
    expect_lines out in read
    expect_lines err error
    cmp run.json replay.json
    [[ ! -e made ]]
}

run_cases
