#!/usr/bin/env bash
# Usage: unicorn_test.sh SOURCE_DIRECTORY
#
# A copy of unicorn.sh works on a made-up release of one C file. apt and curl are stand-ins.
set -euo pipefail
source_directory=$1
# shellcheck source=tools/dev/testing/cases.sh
source "$source_directory/tools/dev/testing/cases.sh"

unicorn=checkout/tools/dev/setup/unicorn.sh
patches=checkout/cpu/unicorn/patches

# stand_in NAME SCRIPT
stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# Configuring the release adds a line to the file `builds`, and then runs the script `hook`.
make_release() {
    mkdir -p bin release checkout/tools/dev/setup "$patches"
    cat >release/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(unicorn C)
file(APPEND "$PWD/builds" "built\n")
execute_process(COMMAND sh "$PWD/hook" COMMAND_ERROR_IS_FATAL ANY)
add_library(unicorn word.c)
END
    echo 'const char word[] = "word-0";' >release/word.c
    tar -czf release.tar.gz release
    cp "$source_directory"/tools/dev/setup/{common,release,unicorn}.sh checkout/tools/dev/setup
    sed -i "s/^sha256=.*/sha256=$(sha256sum <release.tar.gz | cut -d ' ' -f 1)/" "$unicorn"
    : >hook
    stand_in apt-get 'exit 1'
    stand_in curl 'exit 1'
    export XDG_CACHE_HOME="$PWD/a cache" PATH=$PWD/bin:$PATH
    cache=$XDG_CACHE_HOME/pmusim/unicorn
}

# add_patch N changes the word from N - 1 to N.
add_patch() {
    cat >"$patches/000$1-Say-$1.patch" <<END
Subject: Say $1

The reason for $1.

diff --git a/word.c b/word.c
--- a/word.c
+++ b/word.c
@@ -1 +1 @@
-const char word[] = "word-$(($1 - 1))";
+const char word[] = "word-$1";
END
}

# serve_from_debian FILE
serve_from_debian() {
    stand_in apt-get "case \$* in
        indextargets*) echo file:/mirror/ ;;
        *update) cp sources.list '$PWD/asked' ;;
        *source*) cp '$PWD/$1' unicorn-engine_2.1.1.orig.tar.gz ;;
    esac"
}

# serve_from_upstream FILE
serve_from_upstream() {
    stand_in curl "while [ \$1 != --output ]; do shift; done; cp '$PWD/$1' \"\$2\""
}

# expect_word N, of the prefix that was printed.
expect_word() {
    expect_lines out "$cache/*"
    grep -q "word-$1" "$(<out)/source/word.c"
    grep -q "word-$1" "$(<out)/build/libunicorn.a"
}

in_tree() {
    GIT_CONFIG_GLOBAL=/dev/null git -C tree -c user.name=test -c user.email= "$@"
}

test_each_series_is_built_once_without_git() {
    make_release
    stand_in git 'exit 1'
    expect_status 0 "$unicorn" build release.tar.gz
    expect_word 0
    cp out unpatched
    add_patch 1
    add_patch 2
    for _ in first second; do
        expect_status 0 "$unicorn" build
        expect_word 2
    done
    rm "$patches"/*
    expect_status 0 "$unicorn" build
    cmp out unpatched
    expect_lines builds built built
}

test_other_flags_give_another_prefix() {
    make_release
    expect_status 0 "$unicorn" build release.tar.gz
    sed -i 's/-O2/-O1/' "$unicorn"
    expect_status 0 "$unicorn" build
    expect_lines builds built built
}

test_a_wrong_archive_is_refused_wherever_it_comes_from() {
    make_release
    echo other >other
    local wrong
    wrong="is not the release archive of Unicorn 2.1.1: its SHA-256 is $(sha256sum <other | cut -c 1-64), not *"
    serve_from_upstream other
    expect_status 1 "$unicorn" build
    expect_lines err '*fetching https:*' "*.tar.gz $wrong"
    serve_from_debian other
    expect_status 1 "$unicorn" build
    expect_lines err '*fetching*' "*Debian's source package $wrong"
    expect_status 0 "$unicorn" build release.tar.gz
    expect_status 1 "$unicorn" build other
    expect_lines err "*: other $wrong"
    expect_status 1 "$unicorn" build absent
    expect_lines err '*: absent: there is no such file to read'
    cmp release.tar.gz "$cache"/*.tar.gz
}

test_debian_comes_before_upstream() {
    make_release
    expect_status 1 "$unicorn" build
    expect_lines err '*fetching https:*' '*neither apt nor curl*PMUSIM_UNICORN_ARCHIVE'
    serve_from_upstream release.tar.gz
    expect_status 0 "$unicorn" build
    expect_word 0

    add_patch 1
    echo damage >>"$cache/unicorn-2.1.1.tar.gz"
    serve_from_debian release.tar.gz
    expect_status 0 "$unicorn" build
    expect_lines err '*is damaged*' "*from Debian's source package" '*building*'
    expect_lines asked 'deb-src * file:/mirror/ trixie main'
    expect_word 1
}

test_a_patch_that_does_not_apply_is_named() {
    make_release
    add_patch 2
    expect_status 1 "$unicorn" build release.tar.gz
    grep -q '0002-Say-2.patch does not apply' err
    expect_lines builds
}

test_a_failed_or_killed_build_starts_over() {
    make_release
    echo 'echo the cause; exit 1' >hook
    expect_status 1 "$unicorn" build release.tar.gz
    grep -q 'the cause' err
    echo "kill -KILL \$(cat '$PWD/pid')" >hook
    # shellcheck disable=SC2016 # the inner shell expands it
    TMPDIR=$PWD expect_status 137 sh -c 'echo $$ >pid; exec "$0" build' "$unicorn"
    : >hook
    expect_status 0 "$unicorn" build
    expect_word 0
    expect_lines builds built built built
}

test_a_second_caller_waits_for_the_first() {
    make_release
    echo "for _ in \$(seq 600); do grep -qs waiting '$PWD'/*.err && exit; sleep 0.1; done; exit 1" >hook
    "$unicorn" build release.tar.gz >first 2>first.err &
    "$unicorn" build release.tar.gz >out 2>second.err
    wait $!
    expect_word 0
    cmp first out
    expect_lines builds built
}

test_a_prefix_is_removed_after_30_days_without_use() {
    make_release
    local used
    used=$("$unicorn" build release.tar.gz 2>err)
    mkdir -p "$cache"/{recent,old}/build
    touch -d '29 days ago' "$cache/recent"
    touch -d '32 days ago' "$cache/old" "$used" "$cache"/*.tar.gz
    expect_status 0 "$unicorn" build
    add_patch 1
    expect_status 0 "$unicorn" build
    [[ -d $used && -d $cache/recent && ! -e $cache/old ]]
}

test_edit_and_save_change_only_what_was_edited() {
    make_release
    add_patch 1
    add_patch 2
    cp -R "$patches" before
    expect_status 0 "$unicorn" edit tree release.tar.gz
    in_tree log --format='%s|%b' release.. | grep . >commits
    expect_lines commits 'Say 2|The reason for 2.' 'Say 1|The reason for 1.'
    expect_status 0 "$unicorn" save tree
    diff -r before "$patches"

    in_tree reset --quiet --hard HEAD~
    echo new >tree/new.h
    in_tree add new.h
    in_tree commit --quiet --message "Add a header, with a subject so long that it does not fit on one line of a mail"
    expect_status 0 "$unicorn" save tree
    ls "$patches" >names
    expect_lines names 0001-Say-1.patch '0002-Add-a-header-*.patch'
    cmp {before,"$patches"}/0001-Say-1.patch
    expect_status 0 "$unicorn" edit again
    diff <(in_tree log --format='%T %B') <(git -C again log --format='%T %B')
}

test_edit_and_save_lose_nothing() {
    make_release
    add_patch 1
    cp -R "$patches" before
    expect_status 0 "$unicorn" edit tree release.tar.gz
    expect_status 1 "$unicorn" edit tree
    expect_lines err '*tree exists already*'
    expect_status 1 "$unicorn" save release
    expect_lines err "*release is not a git repository that begins at the tag 'release'*"
    printf '\0' >tree/binary
    expect_status 1 "$unicorn" save tree
    expect_lines err '*tree has changes that are not committed'
    in_tree add binary
    in_tree commit --quiet --message 'Add a binary file'
    expect_status 1 "$unicorn" save tree
    grep -q 'binary' err
    diff -r before "$patches"
}

run_cases
