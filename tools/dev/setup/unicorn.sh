#!/usr/bin/env bash
# Usage: unicorn.sh build [ARCHIVE] | edit DIRECTORY [ARCHIVE] | update DIRECTORY BUILD | save DIRECTORY
#
# build  builds the patched Unicorn once, and prints a prefix that has source/ and build/.
# edit   makes a git repository of the release, tagged `release`, with a commit for each patch.
# update builds such a repository in BUILD, as far as it has changed.
# save   writes such a repository's commits back as the patch series.
set -euo pipefail
shopt -s nullglob
export LC_ALL=C
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/setup/common.sh
source "$here/common.sh"

title=Unicorn
debian_source=unicorn-engine
version=2.1.1
sha256=8740b03053162c1ace651364c4c5e31859eeb6c522859aa00cb4c31fa9cbbed2
upstream=https://github.com/unicorn-engine/unicorn/archive/refs/tags/$version.tar.gz
flags='-O2 -g1 -DNDEBUG -fno-semantic-interposition'
options=(-G Ninja -DCMAKE_C_COMPILER=cc -DCMAKE_BUILD_TYPE=None -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    '-DUNICORN_ARCH=x86;arm;aarch64;mips;riscv' -DBUILD_SHARED_LIBS=OFF -DUNICORN_BUILD_TESTS=OFF
    -DUNICORN_INSTALL=OFF)
days_kept=30

patches=$(realpath -m "$here/../../../cpu/unicorn/patches")
# shellcheck source=tools/dev/setup/release.sh
source "$here/release.sh"

# The source.

# apply PATCH DIRECTORY
apply() {
    patch --directory="$2" --strip=1 --fuzz=0 --force --no-backup-if-mismatch <"$1" >"$work/log" 2>&1 && return
    cat "$work/log" >&2
    fail "$1 does not apply to Unicorn $version after the patches before it"
}

# apply_series PATCH_DIRECTORY DIRECTORY
apply_series() {
    local file
    for file in "$1"/*.patch; do
        apply "$file" "$2"
    done
}

# Building.

key() {
    { echo "$sha256 $flags ${options[*]}" && cat /dev/null "$patches"/*.patch && cc --version && cc -dumpmachine; } |
        sha256sum | cut -c 1-16
}

# compile PREFIX. The prefix appears in one step, so one that exists is whole.
compile() {
    say "building Unicorn $version with pmusim's patches into $1"
    unset CFLAGS CPPFLAGS LDFLAGS
    if ! { cmake -S "$work/source" -B "$work/build" "${options[@]}" \
        -DCMAKE_C_FLAGS="$flags -ffile-prefix-map=$work=${1@Q}" &&
        cmake --build "$work/build" --target unicorn; } >"$cache/build.log" 2>&1; then
        tail -n 20 "$cache/build.log" >&2
        fail "building Unicorn failed; all its output is in $cache/build.log"
    fi
    find "$work/build" -type f ! -name '*.a' ! -name '*.h' -delete
    rm -rf "$work/build/CMakeFiles" "$work/source/"{bindings,docs,tests} "$cache/build.log"
    mkdir "$cache/unfinished"
    mv "$work/source" "$work/build" "$cache/unfinished"
    mv "$cache/unfinished" "$1"
}

# A prefix's time is when it was last asked for.
remove_unused() {
    local old
    rm -rf "$cache/unfinished"
    while IFS= read -rd '' old; do
        mv "$old" "$cache/unfinished"
        rm -rf "$cache/unfinished"
    done < <(find "$cache/" -mindepth 1 -maxdepth 1 -type d -mtime "+$days_kept" -print0)
}

build() {
    open_cache "${1:-}"
    local prefix
    prefix=$cache/$(key)
    if [[ ! -d $prefix ]]; then
        fetch
        unpack "$work/source"
        apply_series "$patches" "$work/source"
        remove_unused
        compile "$prefix"
    fi
    touch "$prefix"
    echo "$prefix"
}

# Editing.

# Without the user's configuration, so that everyone writes the same series.
git_in_tree() {
    GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git -C "$tree" -c user.name=pmusim -c user.email= "$@"
}

# commit MESSAGE
commit() {
    git_in_tree add --all --force
    git_in_tree commit --quiet --message "$1"
}

edit() {
    local tree=$1 file subject
    [[ ! -e $tree || -z $(ls -A "$tree") ]] || fail "$tree exists already; name a new directory"
    open_cache "${2:-}"
    fetch
    unpack "$tree"
    git_in_tree init --quiet --initial-branch=patches
    commit "Unicorn $version"
    git_in_tree tag release
    for file in "$patches"/*.patch; do
        subject=$(git_in_tree mailinfo -b "$work/body" /dev/null <"$file" | sed -n 's/^Subject: //p')
        apply "$file" "$tree"
        commit "$subject"$'\n\n'"$(<"$work/body")"
    done
    say "$tree has a commit for each patch; to write them back, run: $0 save $tree"
}

update() {
    cmake -S "$1" -B "$2" "${options[@]}" -DCMAKE_C_FLAGS="$flags" >"$work/log" 2>&1 &&
        cmake --build "$2" --target unicorn >"$work/log" 2>&1 && return
    grep -A 4 -E 'error|Error' "$work/log" >&2
    fail "building $1 failed"
}

# export_tree REVISION
export_tree() {
    mkdir "$work/$1"
    git_in_tree archive "$1" | tar -C "$work/$1" -x
}

save() {
    local tree=$1 file
    if [[ ! -e $tree/.git ]] || ! git_in_tree merge-base --is-ancestor release HEAD 2>/dev/null; then
        fail "$tree is not a git repository that begins at the tag 'release'; '$0 edit' makes one"
    fi
    [[ -z $(git_in_tree status --porcelain) ]] || fail "$tree has changes that are not committed"

    mkdir "$work/series"
    git_in_tree format-patch --quiet --keep-subject --no-stat --no-signature --no-binary \
        --output-directory "$work/series" release
    for file in "$work/series"/*.patch; do
        sed -i -E -e '/^Subject: /,$!d' -e '/^index [0-9a-f]+\.\.[0-9a-f]+( [0-7]+)?$/d' "$file"
    done

    export_tree release
    export_tree HEAD
    apply_series "$work/series" "$work/release"
    diff --recursive --brief "$work/release" "$work/HEAD" >&2 ||
        fail "patches cannot express what $tree has, such as a binary file or a merge; nothing was saved"

    mkdir -p "$patches"
    rm -f "$patches"/*.patch
    cp -R "$work/series/." "$patches"
    say "wrote $(git_in_tree rev-list --count release..) patches to $patches"
}

case ${1:-}/$# in
build/[12] | edit/[23] | update/3 | save/2) "$@" ;;
*) fail "usage: unicorn.sh build [ARCHIVE] | edit DIRECTORY [ARCHIVE] | update DIRECTORY BUILD | save DIRECTORY" ;;
esac
