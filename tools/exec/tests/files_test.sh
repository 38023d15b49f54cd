#!/usr/bin/env bash
# pmusim exec: the host's files.
# shellcheck disable=SC2016 # the guest's shell expands them
set -euo pipefail
# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "$0")/common.sh"

readonly NOT_KEPT="the command's change* not kept; * give --write PATH"

# describe DIRECTORY prints all that two copies of a tree have in common.
describe() {
    (cd "$1" && find . -printf '%p %y %m %l\n' -type f -printf '%n\n' -exec cksum {} \; | paste -sd' ' | tr -s ' .' '\n' | sort)
}

make_tree() {
    mkdir -p "$1/a dir/sub" "$1/gone/too"
    (cd "$1" && echo old | tee changed 'a dir/sub/kept' gone/too/file cut >target && ln -s target link)
}

readonly CHANGES='set -e; echo new >>changed; cat "a dir"/s*/kept >copy; mkdir -p -m 700 x/y; ln -s ../changed x/link
    echo true >x/y/run; chmod +x x/y/run; x/y/run; : >empty; cp /bin/sh big; cmp big /bin/sh; rm -r gone; echo through >link
    ln copy hard; rm hard; echo more >>copy; ln copy twin; mv "a dir" moved; truncate -s 2 cut; sed -i s/old/older/ moved/sub/kept
    exec 3<>unlinked; rm unlinked; echo still >&3; (umask 0; : >open); mkfifo pipe; echo piped >pipe & cat pipe
    ! rmdir x 2>/dev/null; ls -R; cat changed copy twin target cut moved/sub/kept x/link'

test_changes_are_as_on_the_host() {
    make_tree host
    make_tree guest
    (cd host && LC_ALL=C sh -c "$CHANGES") >expected
    (cd guest && pmusim exec sh -c "$CHANGES") | cmp - expected
    cmp <(describe host) <(describe guest)
}

test_the_scratch_layer_behaves_the_same_and_keeps_nothing() {
    make_tree host
    make_tree guest
    describe guest >before
    (cd host && LC_ALL=C sh -c "$CHANGES") >expected
    (cd guest && pmusim exec --discard sh -c "$CHANGES") 2>err | cmp - expected
    expect_lines err
    describe guest | cmp - before
}

test_a_change_outside_is_named_and_can_be_allowed() {
    mkdir inside outside
    echo old | tee outside/file outside/other >inside/mine
    cd inside
    expect_status 0 pmusim exec sh -c 'sed -i s/old/new/ ../outside/file; cat ../outside/file'
    expect_lines out new
    expect_lines err "pmusim: $(realpath ../outside/file): $NOT_KEPT"
    expect_lines ../outside/file old
    expect_status 0 pmusim exec --write ../outside/file sed -i s/old/new/ ../outside/file ../outside/other
    expect_lines err "pmusim: */outside/other: $NOT_KEPT"
    expect_lines ../outside/file new
    expect_status 1 pmusim exec mv mine ../outside
    expect_in err 'mine: may not be moved to where changes are not kept'
    expect_status 0 pmusim exec --write ../outside sh -c 'mv mine ../outside; t=$(mktemp); echo made >"$t"; mv "$t" made'
    expect_lines err
    expect_lines made made
    [[ $(ls -A ../outside) == $'file\nmine\nother' ]]
}

test_no_way_leads_outside() {
    mkdir -p inside/sub outside/deep
    echo safe | tee outside/file >outside/linked
    ln outside/linked inside/linked
    ln -s ../outside inside/way
    ln -s "$PWD/outside/file" inside/link
    describe outside >before
    cd inside
    pmusim exec --write sub sh -c 'ln ../outside/file hard; echo 1 >>hard; echo 2 >way/new; echo 3 >link; chmod 0 link way/deep
        cat linked; echo 4 >../outside/linked; touch -h way; mv sub old; ln -s ../outside sub; echo 5 >sub/new
        mv ../outside/file taken; echo 6 >>taken; mv ../outside here; echo 7 >here/file; cd ..; mv inside renamed; rm -r outside' 2>err >out || true
    expect_in err 'not kept'
    describe ../outside | cmp - ../before
    expect_lines taken 3 6
}

test_both_sides_can_append() {
    echo first >log
    pmusim exec sh -c 'exec >>log; echo guest; : >asked; until [ -e answered ]; do sleep 1; done; echo again' &
    timeout 60 sh -c 'until [ -e asked ]; do sleep 0.02; done'
    echo host >>log
    touch answered
    wait $!
    expect_lines log first guest host again
}

test_the_hosts_fifos_lead_to_the_host() {
    mkfifo to from both
    tr n N <to >from &
    expect_status 0 pmusim exec sh -c 'seq 30000 | sed s/^/n/ | tee t? >/dev/null & tail -n 1 f*; cat both & echo looped >both; wait'
    expect_lines out N30000 looped
    [[ -p to && -p from ]]
}

test_a_killed_run_leaves_what_it_wrote_and_no_more() {
    mkdir work scratch
    seq 100000 | tee work/read >outside
    cd work
    for delay in 0 0.0$((RANDOM % 10)) 0.1$((RANDOM % 10)); do
        rm -f written
        TMPDIR=$PWD/../scratch pmusim exec sh -c 'echo kept >written; while :; do cat read >>../outside; cp read copy; done' &
        timeout 60 sh -c 'until [ -s written ]; do sleep 0.01; done'
        sleep "$delay"
        kill -KILL $!
        wait $! 2>/dev/null || true
        expect_lines written kept
        seq 100000 | cmp - read
        cmp read ../outside
        [[ -z $(ls -A ../scratch) && -z $(find . -type f ! -name read ! -name written ! -name copy) ]]
    done
}

test_times_keep_their_order() {
    printf 'target: source\n\ttouch target\n' >Makefile
    touch -d 2020-01-01 target
    touch -d '2020-01-01 00:00:00.5' source
    expect_status 0 pmusim exec sh -c 'make; make; stat -c %y source; cp -p target copy; touch -d 2001-01-01 dated'
    expect_lines out 'touch target' "*'target' is up to date." "$(TZ=UTC stat -c %y source)"
    expect_lines err
    [[ $(TZ=UTC date -r dated +%F) == 2001-01-01 ]]
    expect_between -60 1 "$(stat -c %Y target) - $(date +%s)"
    expect_between -60 1 "$(stat -c %Y copy) - $(date +%s)"
}

test_a_file_may_be_larger_than_memory() {
    truncate -s 5G large
    echo end >>large
    expect_status 0 pmusim exec sh -c 'tail -c 4 large; echo more | dd of=large bs=1 seek=6G status=none'
    expect_lines out end
    [[ $(tail -c 5 large) == more ]]
}

test_another_tree_can_be_the_root() {
    mkdir image work
    { echo /bin/sh && ldd /bin/sh; } | grep -o '/[^ :]*' | xargs cp --parents -L -t image
    ln -s /marker image/link
    echo image >image/marker
    echo shown >shown
    echo hidden >hidden
    cd work
    expect_status 0 pmusim exec --root ../image --copy ../shown sh -c 'read a </link; read b <../shown; echo "$a $b" >result; echo ../*; : >/tmp/x'
    expect_lines out '../shown ../work'
    expect_lines result 'image shown'
    expect_lines err "pmusim: */tmp/x: $NOT_KEPT"
    cd ..
    expect_status 0 pmusim exec --root image sh -c 'echo changed >/marker'
    expect_lines image/marker image
    expect_status 0 pmusim exec --root image --write image sh -c 'echo changed >/marker'
    expect_lines image/marker changed
}

test_the_working_directory_can_be_anywhere() {
    mkdir -p work/lib
    echo beside >beside
    echo 'pwd -P; cat lib/own; cat ../beside; : >made' >work/script
    echo own >work/lib/own
    cd work
    expect_status 0 pmusim exec --directory /workdir sh script
    expect_lines out /workdir own beside
    rm made
    expect_status 0 pmusim exec --directory / sh script
    expect_in out / own
    [[ $(ls -A) == $'err\nlib\nmade\nout\nscript' ]]
    local shared
    shared=$(mktemp -d -p /dev/shm)
    (cd "$shared" && pmusim exec touch made && rm made && rmdir "$shared")
}

test_outputs_and_hidden_paths_are_not_seen() {
    mkdir work
    cd work
    echo old | tee stats.json secret >seen
    pmusim exec --stats stats.json --record run.trace --hide secret sh -c 'ls -A; cat s*' >../out
    expect_lines ../out seen old
}

run_cases
