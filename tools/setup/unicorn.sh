#!/usr/bin/env bash
# Finds or fetches Unicorn. Prints its prefix, or nothing if the system has it.
set -euo pipefail
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

# The oldest that will do, as in cmake/Dependencies.cmake, and the one that is fetched.
version=2.1.2
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim
prefix=$cache/unicorn-$version

is_new_enough() {
    [[ $1 == [0-9]* ]] && printf '%s\n' "$version" "$1" | sort --version-sort --check=quiet
}

# That of the header which CMake would find. The pkg-config file of 2.1.2 says 2.1.1.
installed_version() {
    local compile prefixes
    read -ra compile <<<"${CC:-cc}"
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
    for directory in "${prefixes[@]}"; do
        compile+=("-I$directory/include")
    done
    "${compile[@]}" -E -P -include unicorn/unicorn.h - 2>/dev/null \
        <<<'UC_API_MAJOR UC_API_MINOR UC_API_PATCH' | tail -n 1 | tr ' ' .
}

debian_version() {
    LC_ALL=C apt-cache policy libunicorn-dev 2>/dev/null | sed -n 's/^ *Candidate: //p'
}

fetch_with() {
    say "fetching Unicorn $version from conda-forge into $prefix, with $1"
    rm -rf "$prefix"
    mkdir -p "$cache"
    CONDA_PKGS_DIRS=$cache/packages "$1" create --quiet --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "unicorn=$version" >&2 ||
        fail "$1 could not fetch Unicorn; try again, or install Unicorn $version or later" \
            "and name its prefix in CMAKE_PREFIX_PATH"
    touch "$prefix/complete"
}

if is_new_enough "$(installed_version)"; then
    exit 0
fi
if [[ -f $prefix/complete ]]; then
    echo "$prefix"
    exit 0
fi
if is_new_enough "$(debian_version)"; then
    install_packages libunicorn-dev
    exit 0
fi
for client in micromamba mamba conda; do
    if have "$client"; then
        fetch_with "$client"
        echo "$prefix"
        exit 0
    fi
done
fail "Unicorn $version or later is needed, and this system has none; install micromamba, mamba" \
    "or conda so that it can be fetched, or install it and name its prefix in CMAKE_PREFIX_PATH"
