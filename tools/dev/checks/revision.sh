#!/usr/bin/env bash
# Usage: revision.sh BUILD_DIRECTORY check|update|renew [STORE]
#
# Makes sure that a change which alters a run also raises the model revision. The store holds
# guests that are already built, so that no compiler can change them, and a digest of each run.
#
#   check   fails unless each run and the revision are as stored
#   update  stores the digests of today's runs, provided that the revision has risen
#   renew   replaces the guests by today's semantics guests, provided that check passes
set -euo pipefail
build=$(realpath "$1")
store=$(realpath "${3:-$(dirname "$0")/revision}")
PATH=$build:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "revision.sh: $1" >&2
    exit 1
}

# Prints the revision, and then a line for each line of runs, which is a name and its arguments.
digests() {
    local run digest
    while IFS=$'\t' read -ra run; do
        pmusim run --max-insns 2000000 --record trace "${run[@]:1}" </dev/null &>/dev/null || true
        digest=$(pmusim trace dump --json --kind checkpoint,end trace |
            jq -c '[.step, .time, .pc, .memory]' | sha256sum)
        echo "${digest:0:16} ${run[0]}"
    done <runs >lines
    pmusim trace info trace | grep '^model revision'
    cat lines
}

# Copies the guests of the tests that count and compute, and lists how each is run.
gather() {
    local tests=$build/test-files/guest-tests file name guest
    find "$tests/semantics" "$tests/cpus" -name '*.test.json' | sort | while read -r file; do
        name=${file#"$tests/"}
        guest=$(jq -r .guest "$file")
        mkdir -p "$(dirname "${guest#"$build/"}")"
        llvm-strip -o "${guest#"$build/"}" "$guest"
        jq -r --arg name "${name%.test.json}" --arg guest "${guest#"$build/"}" \
            '[$name] + (.options // []) - ["--lint", "--strict", "--verify"]
             + if .machine then ["-m", .machine] else [] end + [$guest] | join("\t")' "$file"
    done >runs
}

compare() {
    tar -xf "$store/guests.tar.xz"
    digests >today
    diff "$store/digests.txt" today
}

case $2 in
check)
    compare || fail "raise PMUSIM_MODEL_REVISION, add to tools/trace/corrections.c, and then update"
    ;;
update)
    compare || [[ $(head -n 1 today) != "$(head -n 1 "$store/digests.txt")" ]] ||
        fail "runs have changed, so raise PMUSIM_MODEL_REVISION first"
    cp today "$store/digests.txt"
    ;;
renew)
    [[ ! -e $store/digests.txt ]] || compare || fail "runs have changed, so update first"
    rm -rf guest-tests
    gather
    tar --sort=name --mtime=@0 --owner=0 --group=0 -cJf "$store/guests.tar.xz" runs guest-tests
    digests >"$store/digests.txt"
    ;;
*) fail "the action must be check, update or renew" ;;
esac
