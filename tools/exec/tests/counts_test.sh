#!/usr/bin/env bash
# pmusim exec: what --stats counts, and what does not change it.
# shellcheck disable=SC2016 # the guest's shell expands them
set -euo pipefail
# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "$0")/common.sh"

test_user_instructions_are_those_of_stepping_on_the_host() {
    cp "$build/tools/exec/static_subject" .
    pmusim exec --stats stats.json ./static_subject
    expect_json stats.json ".levels.user.instructions == $("$build/tools/exec/stepper" ./static_subject)"
    expect_json stats.json '.system.levels.user.instructions > .levels.user.instructions'
}

test_each_process_has_its_own_counts() {
    cp "$subject" .
    for cpus in 1 2; do
        pmusim exec --cpus $cpus --stats stats.json sh -c './subject one_part 5000000 & ./subject one_part 3000000; wait; ./subject thread'
        expect_json stats.json '[.processes[].name] == ["sh", "subject", "subject", "subject"]'
        expect_json stats.json '.processes[0].pid as $shell | [.processes[].parent] == [1, $shell, $shell, $shell]'
        expect_json stats.json '[.processes[1, 2].levels.user.instructions] | .[0] - .[1] - 8000000 | fabs < 10000'
        expect_json stats.json '([.processes[].levels.kernel.loads] | add) == .levels.kernel.loads'
    done
    expect_json stats.json '([.cpus[].events.instructions] | add) == .system.events.instructions'
}

test_regions_have_their_own_counts() {
    "$subject" regions 1
    pmusim exec --stats short.json "$subject" regions 1000
    pmusim exec --stats long.json "$subject" regions 2000
    expect_json short.json '.regions | map_values(.entries) == {"outer": 2, "inner \"part\"": 2, "open": 1}'
    expect_json short.json '.regions["inner \"part\""].levels.user.instructions - 2 * 4000 | . > 0 and . < 200'
    jq -s '[.[].regions | [.[].levels.user.instructions]] | transpose | map(.[1] - .[0])' short.json long.json >growth.json
    expect_json growth.json '. == [32000, 8000, 4000]'
}

# Each round has one branch that is as good as random, and one that closes the loop.
test_more_events_can_be_counted() {
    pmusim exec --stats plain.json "$subject" guessing 100000
    pmusim exec --stats more.json --stats-events mispredicts,load_misses,conditional_branches,loads "$subject" guessing 100000
    expect_json more.json '.levels.user | .mispredicts > 45000 and .mispredicts < 60000 and .load_misses > 0'
    expect_json more.json '.processes[0].levels.user.conditional_branches | . > 200000 and . < 240000'
    jq 'del(.. | objects | .mispredicts, .load_misses, .conditional_branches)' more.json | cmp - <(jq . plain.json)
}

test_the_host_does_not_show() {
    printf '#!/bin/sh\nenv; date; od -An -N16 -x /dev/urandom; stat -c "%%i %%h %%b %%u" . "$1"\n' >script
    chmod +x script
    echo data >file
    pmusim exec --env NAME=value --stats first.json ./script file >first
    cp file copy
    mv copy file
    mkdir unrelated
    touch -d 2001-01-01 script
    OTHER=1 TZ=Asia/Tokyo pmusim exec --env NAME=value --stats second.json ./script file >second
    cmp first second
    cmp first.json second.json
    expect_in first NAME=value 'Jan  1 00:00:00 UTC 2036'
}

# Each socket takes numbers from the kernel's generator, which is also seeded anew as time passes.
test_random_numbers_do_not_depend_on_what_came_before() {
    local script='"$0" "$1"; sleep "$2"; "$0" random 1; od -An -N80 -w8 -tx8 /dev/urandom'
    pmusim exec sh -c "$script" "$subject" one_part 0 >first
    pmusim exec sh -c "$script" "$subject" loopback 100 | cmp - first
    (($(sort -u first | wc -l) == 12))
}

# make_checkout DIRECTORY builds a program that names its library by the whole path, as CMake does.
make_checkout() {
    mkdir -p "$1"/{lib,build,tests}
    echo 'int twice(int n) { return 2 * n; }' | cc -shared -fPIC -o "$1/lib/libown.so" -xc -
    echo 'int twice(int); int main(int n) { return twice(n) != 2; }' |
        cc -o "$1/build/app" -xc - -L"$1/lib" -lown -Wl,-rpath,"$PWD/$1/lib"
}

test_a_gate_holds_wherever_it_lies() {
    make_checkout first
    echo '{"exec": ["../build/app"]}' >first/tests/beside.test.json
    echo '{"exec": ["./app"]}' >first/build/here.test.json
    echo '{"exec": ["sh", "-c", "build/app; ls"], "options": ["--copy", "."]}' >first/top.test.json
    (cd first && pmusim test --update . >/dev/null)
    local longer='deeper/a much longer name than that'
    make_checkout "$longer"
    (cd first && cp --parents ./*.json ./*/*.json "../$longer")
    cd "$longer"
    touch lib/NEWS
    echo earlier >results.xml
    pmusim test --junit results.xml --keep-traces . >../out || { cat ../out && exit 1; }
    [[ $(stat -c %a .pmusim-traces/top.trace) == 600 ]]
    cmp <(PATH=$PATH:/absent pmusim exec --directory /w --stats - build/app | jq .levels.user) \
        <(pmusim exec --directory /w --stats - build/app | jq .levels.user)
}

test_a_gate_can_pin_its_kernel() {
    echo '{"exec": ["true"], "kernel": "absent"}' >pinned.test.json
    expect_status 1 pmusim test .
    expect_in out 'absent: cannot open'
    sed -i "s|absent|$kernel|" pinned.test.json
    expect_status 0 pmusim test .
}

test_a_gate_keeps_its_machine() {
    echo '{"exec": ["true"], "counts": {"instructions": null}}' >new.test.json
    echo '{"exec": ["true"], "counts": {"instructions": 1}}' >stored.test.json
    pmusim test --update . >/dev/null
    expect_json new.test.json '.machine == "icelake"'
    expect_json stored.test.json '.machine == "penryn"'
    pmusim test . >out || { cat out && exit 1; }
}

run_cases
