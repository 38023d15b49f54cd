#!/usr/bin/env bash
# Usage: setup_test.sh SOURCE_DIRECTORY
#
# The scripts run on a made-up machine: a PATH of stand-ins, which note their calls in a file.
set -euo pipefail
source_directory=$1
setup=$source_directory/tools/setup
# shellcheck source=tools/checks/cases.sh
source "$source_directory/tools/checks/cases.sh"

# stand_in NAME [SCRIPT]
stand_in() {
    printf '#!/bin/sh\n%s\n' "${2:-}" >"bin/$1"
    chmod +x "bin/$1"
}

noted() {
    stand_in "$1" "echo \"$1 \$*\" >>calls; ${2:-}"
}

# Root, with all that `make demo` needs but Unicorn.
make_machine() {
    mkdir bin
    for tool in bash env dirname sort tail tr sed rm mkdir touch; do
        ln -s "$(command -v "$tool")" bin/
    done
    for tool in cmake ninja clang ld.lld jq xmllint gdb-multiarch script cpio perf sqlite3 python3 xz lz4 \
        callgrind_annotate chromium chromedriver curl go dpkg-shlibdeps file git; do
        stand_in "$tool"
    done
    stand_in id 'echo 0'
    stand_in cc 'exit 1'
    stand_in pkg-config 'case $* in *cmocka) exit 1 ;; esac'
    noted apt-get
}

on_machine() {
    env -i PATH="$PWD/bin" HOME="$PWD/home" "$@"
}

# The stand-in for a conda client makes its fifth argument, the prefix.
add_client() {
    noted "$1" "mkdir -p \"\$5\"; ${2:-}"
}

test_nothing_is_installed_if_nothing_is_missing() {
    make_machine
    expect_status 0 on_machine "$setup/packages.sh" demo
    expect_lines err
    expect_lines calls
}

test_each_goal_installs_only_what_it_lacks() {
    make_machine
    rm bin/ninja
    local -A extra=([demo]='' [test]=' llvm-dev libcmocka-dev qemu-system-mips qemu-system-arm'
        [bench]=' llvm-dev qemu-system-x86 qemu-system-mips qemu-system-arm'
        [lint]=' llvm-dev libcmocka-dev clang-format clang-tidy shellcheck')
    for goal in "${!extra[@]}"; do
        rm -f calls
        expect_status 0 on_machine "$setup/packages.sh" "$goal"
        expect_lines err "*installing Debian packages: ninja-build${extra[$goal]}"
        expect_lines calls 'apt-get * update' \
            "apt-get * install -y --no-install-recommends ninja-build${extra[$goal]}"
    done
}

test_sudo_is_used_only_when_not_root() {
    make_machine
    noted sudo
    expect_status 0 on_machine "$setup/packages.sh" test
    expect_lines calls 'apt-get *' 'apt-get *'

    rm calls
    stand_in id 'echo 1000'
    expect_status 0 on_machine "$setup/packages.sh" test
    expect_lines calls 'sudo * apt-get * update' 'sudo * apt-get * install * libcmocka-dev *'
}

test_without_sudo_or_apt_one_line_names_the_packages() {
    make_machine
    stand_in id 'echo 1000'
    expect_status 1 on_machine "$setup/packages.sh" test
    expect_lines err '*as root, run: apt-get install * libcmocka-dev *'
    rm bin/apt-get
    expect_status 1 on_machine "$setup/packages.sh" test
    expect_lines err '*equivalents: llvm-dev libcmocka-dev *'
}

test_the_systems_unicorn_is_used_from_2_1_2_on() {
    make_machine
    add_client conda
    for version in '2 1 2' '2 1 10' '3 0 0'; do
        stand_in cc "echo $version"
        expect_status 0 on_machine "$setup/unicorn.sh"
        expect_lines out
    done
    expect_lines calls
    stand_in cc 'echo 2 1 1'
    expect_status 0 on_machine "$setup/unicorn.sh"
    expect_lines out "$PWD/home/.cache/pmusim/unicorn-2.1.2"
}

test_debians_unicorn_is_installed_only_if_new_enough() {
    make_machine
    stand_in apt-cache 'echo "  Candidate: 2.0.1.post1-1+b1"'
    expect_status 1 on_machine "$setup/unicorn.sh"
    expect_lines calls
    stand_in apt-cache 'echo "  Candidate: 2.1.4-1"'
    expect_status 0 on_machine "$setup/unicorn.sh"
    expect_lines calls 'apt-get * update' 'apt-get * install * libunicorn-dev'
}

test_any_client_fetches_once_and_from_conda_forge_alone() {
    make_machine
    for client in conda mamba micromamba; do
        add_client "$client"
        rm -f calls
        for _ in first second; do
            expect_status 0 on_machine XDG_CACHE_HOME="$PWD/$client cache" "$setup/unicorn.sh"
            expect_lines out "$PWD/$client cache/pmusim/unicorn-2.1.2"
        done
        expect_lines calls "$client create * --override-channels --channel conda-forge unicorn=2.1.2"
    done
}

test_a_failed_fetch_is_tried_again() {
    make_machine
    add_client conda 'exit 1'
    expect_status 1 on_machine "$setup/unicorn.sh"
    expect_status 1 on_machine "$setup/unicorn.sh"
    expect_lines calls 'conda create *' 'conda create *'
}

test_with_no_unicorn_and_no_client_one_line_says_what_to_install() {
    make_machine
    noted cmake
    expect_status 1 on_machine "$setup/configure.sh" demo build
    expect_lines err '*Unicorn 2.1.2 or later*micromamba, mamba or conda*CMAKE_PREFIX_PATH'
    expect_lines calls
}

test_cmake_refuses_an_old_unicorn() {
    mkdir -p old/include/unicorn old/lib
    printf '#define UC_API_%s\n' 'MAJOR 2' 'MINOR 1' 'PATCH 1' >old/include/unicorn/unicorn.h
    touch old/lib/libunicorn.a
    expect_status 1 cmake -S "$source_directory" -B build -DCMAKE_PREFIX_PATH="$PWD/old"
    tr -s '\n ' ' ' <err >message
    expect_lines message '*is of Unicorn 2.1.1, and 2.1.2 or later is needed*'
}

run_cases
