#!/usr/bin/env bash
# Usage: stranger_test.sh SOURCE_DIRECTORY
#
# Clones what is committed, follows the README with an empty cache, and installs in both ways. The
# clone and the cache are then deleted.
set -euo pipefail
# shellcheck source=tools/dev/package/tests/common.sh
source "$(dirname "$0")/common.sh"
source_directory=$1
git -C "$source_directory" rev-parse HEAD >/dev/null 2>&1 || skip 'this is no git checkout'

test_both_installs_work_without_the_clone() {
    export XDG_CACHE_HOME=$PWD/cache
    unset MAKEFLAGS MAKELEVEL BUILD
    git clone --quiet "file://$source_directory" clone
    (
        cd clone
        expect_status 0 bash -ec "$(commands_of README.md | grep -v '^make test')"
        grep -q 'Overall error' out
        expect_status 0 make deb
        cmake --install build --prefix ../installed >out
        mv build/pmusim_*.deb ../pmusim.deb
    )
    rm -rf clone cache
    apt-get install --simulate --no-install-recommends ./pmusim.deb >out
    dpkg-deb --extract pmusim.deb unpacked

    local place
    for place in "$PWD/installed" "$PWD/unpacked/usr"; do
        (
            use_prefix "$place"
            cd "$(mktemp -dp .)"
            follow_tutorial
            expect_status 0 pmusim run --verify --strict "$prefix/share/pmusim/demo/demo.elf"
            pmusim-cc -m ap7000 primes.c
            expect_status 0 pmusim run guest.elf
        )
    done
}

run_cases
