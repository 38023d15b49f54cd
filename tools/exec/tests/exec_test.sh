#!/usr/bin/env bash
# pmusim exec: streams, files and statuses.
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

test_input_is_read_only_when_wanted_and_its_timing_does_not_show() {
    mkfifo open
    exec 3<>open
    timeout 60 pmusim exec sleep 3 <open
    echo unasked >&3
    timeout 60 pmusim exec sleep 3 <open
    seq 30000 | pmusim exec --stats fast.json md5sum >out
    { seq 100 && sleep 0.7 && seq 101 30000; } | pmusim exec --stats slow.json md5sum >/dev/null
    expect_lines out "$(seq 30000 | md5sum)"
    cmp fast.json slow.json
    echo polled | pmusim exec bash -c 'read -t 5 line; echo "$line"' >out
    expect_lines out polled
}

test_a_terminal_gives_a_line_at_a_time() {
    { sleep 1.5 && echo typed; } | script -qec "pmusim exec sh -c 'read line; echo \"got \$line\"'" /dev/null >out
    expect_in out 'got typed'
}

test_files_come_back_and_others_stay_untouched() {
    mkdir -p 'a dir/sub' results
    echo old >changed
    echo kept >'a dir/sub/kept'
    echo hidden >secret
    touch -d 2001-01-01 'a dir/sub/kept'
    pmusim exec --copy 'a dir' sh -c 'echo new >>changed; cat a*/sub/kept s?cret >results/copy; mkdir -p x/y; ln -s ../changed x/link;
        echo true >x/y/run; chmod +x x/y/run; : >empty; cp /bin/sh big' 2>err
    expect_lines changed old new
    expect_lines results/copy kept
    expect_in err 'No such file'
    [[ -x x/y/run && $(readlink x/link) == ../changed && -f empty && ! -s empty ]]
    [[ $(date -r 'a dir/sub/kept' +%Y) == 2001 ]]
    cmp big /bin/sh
}

test_writers_that_open_stdout_anew_lose_nothing() {
    pmusim exec sh -c 'echo one | tee /dev/stdout; exec 3>/dev/stdout; echo a longer line; echo two >&3; whoami' >out
    expect_lines out one one 'a longer line' two root
}

test_no_file_of_the_host_is_lost() {
    echo precious >log
    echo shared >common
    chmod 666 common
    expect_status 0 pmusim exec sh -c 'n=lo; echo new >>${n}g; echo more >>common; mkdir -m 700 private'
    expect_lines err 'pmusim: log was not brought along, and is kept as log.old'
    expect_lines log.old precious
    [[ $(stat -c %a common private) == $'666\n700' ]]
    expect_refusal 'log: is an input of this run; give --stats another file' exec --stats log cat log
    echo old >stats.json
    pmusim exec --discard --stats stats.json --copy . sh -c 'ls; : >made' >names
    if grep stats names || [[ -e made ]]; then exit 1; fi
}

test_nothing_is_written_outside_the_working_directory() {
    mkdir inside outside
    echo safe >outside/file
    ln -s ../outside inside/way
    ln -s ../outside/file inside/link
    ln -s ../outside inside/unnamed
    cd inside
    expect_status 125 pmusim exec sh -c 'echo 1 >../outside/file; echo 2 >way/new; echo 3 >link; d=unn; mkdir ${d}amed; echo 4 >${d}amed/file'
    expect_lines err 'pmusim: unnamed/file: cannot come back: its way leads through a link or a file'
    expect_lines ../outside/file safe
    [[ $(ls ../outside) == file ]]
}

test_the_host_does_not_show() {
    printf '#!/bin/sh\nenv; date; od -An -N16 -x /dev/urandom; ls -l --full-time "$1"\n' >script
    chmod +x script
    echo data >file
    pmusim exec --env NAME=value --stats first.json ./script file >first
    touch -d 2001-01-01 file script
    OTHER=1 TZ=Asia/Tokyo pmusim exec --env NAME=value --stats second.json ./script file >second
    cmp first second
    cmp first.json second.json
    expect_in first NAME=value 'UTC 2024' '2024-01-01 00:00:00.000000000 +0000 file'
}

test_programs_print_what_they_do_on_the_host() {
    seq 20000 >numbers
    seq 20000 | pmusim exec gzip -9nc | cmp - <(gzip -9nc numbers)
    local query='with recursive n(i) as (select 1 union all select i + 1 from n where i < 500) select sum(i * i), avg(i) / 7 from n'
    pmusim exec sqlite3 base "create table t as $query; select * from t" | cmp - <(sqlite3 :memory: "$query")
    sqlite3 base 'select * from t' | cmp - <(sqlite3 :memory: "$query")
    echo 'import math, zlib; print(math.sin(2) ** 0.3, 3 ** 200, zlib.crc32(open("numbers", "rb").read()))' >script.py
    pmusim exec --copy numbers python3 script.py | cmp - <(python3 script.py)
}

test_a_thread_can_exit() {
    expect_status 0 pmusim exec "$subject" thread
}

test_a_missing_instruction_is_named() {
    local names=(popcnt crc32 pcmpgtq pcmpistri aesenc pclmulqdq movbe vaddps vpxor vzeroupper andn shlx adcx rdrand rdtscp xgetbv) name
    expect_status 132 pmusim exec "$subject" lacks_vaddps
    expect_lines err "pmusim: SIGILL at 0x*: penryn lacks the instruction 'vaddps %ymm0, %ymm1, %ymm2' (c5 f4 58 d0 *"
    pmusim exec sh -c 'for name; do "$0" "lacks_$name"; echo "$name $?"; done' "$subject" "${names[@]}" >out 2>err
    expect_lines out "${names[@]/%/ 132}"
    for name in "${names[@]}"; do
        expect_in err "lacks the instruction '$name"
    done
}

test_a_panic_shows_the_kernels_last_words() {
    expect_status 126 pmusim exec sh -c 'echo c >/proc/sysrq-trigger'
    expect_in err 'Kernel panic - not syncing: sysrq triggered crash' 'pmusim: the kernel has panicked'
}

test_bad_usage() {
    guests hello
    echo text >plain
    chmod +x plain
    truncate -s 1G huge
    expect_refusal 'no command given; usage: pmusim exec *' exec
    expect_refusal 'plain: command not found in PATH; for the file here, write ./ before it' exec plain
    expect_refusal './absent: cannot open: No such file or directory' exec ./absent
    expect_refusal 'the guest cannot run ./plain: Exec format error; *' exec ./plain
    expect_refusal '--copy: absent: cannot open: No such file or directory' exec --copy absent true
    expect_refusal "the command's files take more than the 384 MiB *--memory" exec cat huge
    expect_refusal "--env: 'NAME' is not NAME=VALUE" exec --env NAME true
    expect_refusal 'absent: cannot open: No such file or directory' exec --kernel absent true
    expect_refusal '*hello.elf*' exec --kernel hello.elf true
    XDG_CACHE_HOME=$PWD/empty PATH=$build expect_refusal 'apt could not fetch * --kernel FILE*' exec /bin/true
}

test_a_run_replays_under_the_other_engine() {
    echo in | expect_status 4 pmusim exec --record run.trace --stats run.json sh -c 'cat; echo error >&2; : >made; exit 4'
    rm made
    expect_status 4 pmusim replay --engine step --stats replay.json run.trace
    expect_lines out in
    expect_lines err error
    cmp run.json replay.json
    [[ ! -e made ]]
}

test_a_test_holds_counts_wherever_it_lies() {
    mkdir first
    cp "$subject" first/subject
    echo '{"exec": ["./subject", "one_part", "1000"]}' >first/loop.test.json
    pmusim test --update first >out
    mv first 'a much longer name'
    expect_status 0 pmusim test 'a much longer name'
    sed -i 's/"1000"/"1001"/' ./*/loop.test.json
    expect_status 1 pmusim test 'a much longer name'
    expect_in out 'instructions: expected' '(+4)' 'to replay it'
}

run_cases
