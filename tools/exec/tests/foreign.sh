# shellcheck shell=bash
# The cases for another architecture than the host's, with Debian 13's kernel and perf. The
# including script sets `arch` to our name for it and `debian_arch` to Debian's.
: "${arch:?}" "${debian_arch:?}"

# shellcheck source=tools/exec/tests/perf.sh
source "$(dirname "${BASH_SOURCE[0]}")/perf.sh"

short=$build/guest-tests/agent/linux_$arch/subject_100000.elf
long=$build/guest-tests/agent/linux_$arch/subject_1100000.elf
tree=$(dirname "$kernels")/tree-$debian_arch

# With the lists that pmusim has made to fetch the kernel.
make_tree() {
    local lists package
    lists=$(dirname "$kernels")/apt/$debian_arch
    rm -rf "$tree.new" "$lists/archives" && mkdir -p "$tree.new" "$lists/archives/partial" &&
        apt-get -qq -c "$lists/apt.conf" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" install --yes \
            --download-only --no-install-recommends linux-perf dash coreutils >/dev/null || return
    for package in "$lists"/archives/*.deb; do
        dpkg-deb --extract "$package" "$tree.new" || return
    done
    ln -s usr/bin usr/lib "$tree.new" && mkdir -p "$tree.new/tmp" && rm -r "$lists/archives" && mv "$tree.new" "$tree"
}

[[ -d $tree ]] || { (cd "$(dirname "$short")" && XDG_CACHE_HOME=$(dirname "$kernels")/.. pmusim exec "$short") && make_tree; } ||
    skip "Debian's packages for $debian_arch cannot be fetched here"

foreign() {
    cp "$short" short
    cp "$long" long
    pmusim exec --root "$tree" "$@"
}

test_stat_is_exact_and_repeats() {
    local stat='perf stat -x, -e instructions:u,branches:u,L1-dcache-load-misses:u'
    foreign sh -c "$stat -o few ./short; $stat -o many ./long"
    (($(count many instructions:u) - $(count few instructions:u) == 8000000))
    (($(count many branches:u) - $(count few branches:u) == 4000000))
    expect_between 1 10000 "$(count many L1-dcache-load-misses)"
    mv many first
    rm few
    foreign sh -c "$stat -o few ./short; $stat -o many ./long"
    cmp first many
}

test_record_and_report_name_the_hot_function() {
    foreign sh -c "$QUICK"'
        perf record -q -g -e instructions:u -c 10007 ./long
        perf report -i perf.data --stdio --no-children --call-graph none --sort sym' >shares
    expect_between 74 76 "$(awk '/three_parts/ { print $1 + 0 }' shares)"
    expect_between 24 26 "$(awk '/one_part/ { print $1 + 0 }' shares)"
}

test_verify_and_lint_find_nothing() {
    expect_status 0 foreign --verify --lint --strict perf stat -e instructions:u,cycles ./short
    expect_in err 'verify: passed'
}

test_a_trace_replays() {
    foreign --record trace --profile first.folded ./long
    pmusim replay --profile second.folded trace
    cmp first.folded second.folded
    expect_in first.folded 'agent_main;three_parts 66000'
}

test_four_cpus_count_apart() {
    foreign --cpus 4 perf stat -x, -o counts -a -A -e instructions:u sh -c './long & ./long & ./long & ./long; wait'
    expect_between 35200000 37000000 "$(awk -F, '/^CPU/ { sum += $2 } END { print sum }' counts)"
    expect_between 2 4 "$(awk -F, '/^CPU/ && $2 > 1000000' counts | wc -l)"
}

test_a_panic_is_a_crash() {
    expect_status 126 foreign sh -c 'echo c >/proc/sysrq-trigger'
}

test_a_missing_library_is_named() {
    mkdir bare
    cp "$tree/usr/bin/true" bare
    expect_refusal '*interpreter*' exec --root bare /true
}
