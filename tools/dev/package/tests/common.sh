# shellcheck shell=bash
# What is asked of an installed pmusim.

# shellcheck source=tools/dev/testing/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../testing/cases.sh"
exec </dev/null

# use_prefix DIRECTORY
use_prefix() {
    prefix=$1
    PATH=$prefix/bin:$PATH
    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name pmusim.pc)")
    export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
}

# The commands in a page's blocks of shell.
commands_of() {
    # shellcheck disable=SC2016 # they are Markdown's
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$1"
}

follow_tutorial() {
    expect_status 0 bash -ec "$(commands_of "$prefix/share/doc/pmusim/docs/guide/tutorial.md")"
    (($(grep -c '^2262 primes$' out) == 4))
    grep -q 'The guest sampled instructions in user mode' out
    grep -q '^FAIL   primes.test.json' out
    grep -q '^verify: passed' err
    grep -q 'PASSED  ] 2 test' err
    grep -q 'failures="0"' results.xml
}
