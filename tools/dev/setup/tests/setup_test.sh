#!/usr/bin/env bash
# Usage: setup_test.sh SOURCE_DIRECTORY
#
# The scripts run on a made-up machine: a PATH of stand-ins, which note their calls in a file.
set -euo pipefail
source_directory=$1
setup=$source_directory/tools/dev/setup
# shellcheck source=tools/dev/testing/cases.sh
source "$source_directory/tools/dev/testing/cases.sh"

# stand_in NAME [SCRIPT]
stand_in() {
    printf '#!/bin/sh\n%s\n' "${2:-}" >"bin/$1"
    chmod +x "bin/$1"
}

noted() {
    stand_in "$1" "echo \"$1 \$*\" >>calls; ${2:-}"
}

# Root, with all that `make demo` needs.
make_machine() {
    mkdir bin
    for tool in bash env dirname grep realpath; do
        ln -s "$(command -v "$tool")" bin/
    done
    for tool in cc g++ cmake ninja patch clang ld.lld jq xmllint gdb-multiarch script cpio perf sqlite3 python3 xz lz4 zstd \
        callgrind_annotate chromium chromedriver firefox-esr curl go dpkg-shlibdeps file git {aarch64,riscv64}-linux-gnu-gcc; do
        stand_in "$tool"
    done
    stand_in id 'echo 0'
    stand_in pkg-config 'case $* in *cmocka) exit 1 ;; esac'
    noted apt-get
    echo ID=debian >os-release
}

on_machine() {
    env -i PATH="$PWD/bin" HOME="$PWD/home" PMUSIM_OS_RELEASE=os-release "$@"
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
    local -A extra=([demo]='' [test]=' llvm-dev libcmocka-dev qemu-system-mips qemu-system-arm qemu-system-misc'
        [bench]=' llvm-dev qemu-system-x86 qemu-system-mips qemu-system-arm qemu-system-misc'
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

test_ubuntu_gets_its_own_names() {
    make_machine
    rm bin/perf bin/chromium bin/chromedriver
    expect_status 0 on_machine CI=true "$setup/packages.sh" test
    expect_lines err '*: llvm-dev libcmocka-dev linux-perf chromium chromium-driver qemu-system-mips *'

    local perf=' linux-tools-generic'
    ! compgen -G '/usr/lib/linux-tools/*/perf' >/dev/null || perf=''
    echo ID=ubuntu >os-release
    expect_status 0 on_machine CI=true "$setup/packages.sh" test
    expect_lines err "*: llvm-dev libcmocka-dev$perf qemu-system-mips *"
}

test_make_passes_its_variables_to_cmake() {
    make_machine
    noted cmake
    expect_status 0 on_machine "$setup/configure.sh" demo build
    expect_status 0 on_machine PMUSIM_UNICORN_ARCHIVE=a.tar.gz PMUSIM_UNICORN_TREE= PMUSIM_PROFILERS=/p "$setup/configure.sh" demo build
    expect_lines calls 'cmake * -DBUILD_TESTING=OFF' \
        "cmake * -DPMUSIM_UNICORN_ARCHIVE=$(pwd -P)/a.tar.gz -DPMUSIM_UNICORN_TREE= -DPMUSIM_PROFILERS=/p"
}

# Puts .ci/run in a checkout whose steps only note themselves. The last one exits with $last.
make_checkout() {
    make_machine
    mkdir -p checkout/.ci checkout/tools/dev/checks
    cp "$source_directory/.ci/run" checkout/.ci/
    stand_in make "echo \"\$1 \$CI \${PMUSIM_PROFILERS-none}\" >>'$PWD/calls'"
    stand_in fresh_root.sh "exit \$last"
    mv bin/fresh_root.sh checkout/tools/dev/checks/
}

test_our_ci_insists_on_the_profilers_and_the_fresh_root() {
    make_checkout
    mkdir shared
    expect_status 0 on_machine CI=true last=0 checkout/.ci/run
    expect_lines calls {toolchains,test,test-thorough,lint,sanitize}" true */checkout/../shared/profilers"
    expect_status 1 on_machine CI=true last=77 checkout/.ci/run
}

test_anyone_else_may_lack_them() {
    make_checkout
    expect_status 0 on_machine CI=true last=77 checkout/.ci/run
    expect_lines calls {toolchains,test,test-thorough,lint,sanitize}' true none'
    expect_status 1 on_machine last=1 checkout/.ci/run

    rm calls
    mkdir shared
    expect_status 0 on_machine last=77 checkout/.ci/run
    expect_lines calls {toolchains,test,test-thorough,lint,sanitize}' true none'
}

run_cases
