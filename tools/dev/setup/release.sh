# shellcheck shell=bash
# Keeps the release archive of a library that pmusim builds from source. A script sets the five
# variables below, and sources this after common.sh.
: "${title:?}" "${debian_source:?}" "${version:?}" "${sha256:?}" "${upstream:?}"

cache=$(realpath -ms "${XDG_CACHE_HOME:-$HOME/.cache}/pmusim/${title,,}")
archive=$cache/${title,,}-$version.tar.gz

# Unicorn's configure script refuses a path with a space, which the cache directory's may have.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

hash_of() {
    sha256sum <"$1" | cut -d ' ' -f 1
}

# keep FILE ORIGIN
keep() {
    [[ -f $1 && -r $1 ]] || fail "$2: there is no such file to read"
    local found
    found=$(hash_of "$1")
    [[ $found == "$sha256" ]] ||
        fail "$2 is not the release archive of $title $version: its SHA-256 is $found, not $sha256"
    cat "$1" >"$archive.new"
    mv "$archive.new" "$archive"
}

# Asks the system's own Debian mirror, with lists of its own and none of the system's update hooks.
# The hash is what is trusted, so the system need not have Debian 13's keys.
fetch_from_debian() (
    mkdir -p "$work/apt/lists/partial" && cd "$work/apt" || exit
    debian_mirrors | sed 's/.*/deb-src [trusted=yes] & trixie main/' >sources.list
    [[ -s sources.list ]] || exit
    cat >apt.conf <<END
#clear APT::Update;
APT::Sandbox::User "$(id -un)";
Dir::Cache "$PWD";
Dir::State::Lists "$PWD/lists";
Dir::Etc::SourceList "$PWD/sources.list";
Dir::Etc::SourceParts "/dev/null";
END
    say "fetching $title $version from Debian's source package"
    apt-get -qq -c apt.conf update
    apt-get -qq -c apt.conf source --download-only "$debian_source" >/dev/null &&
        mv "${debian_source}_$version.orig.tar.gz" "$work/download"
) >&2

fetch() {
    if [[ -f $archive ]]; then
        [[ $(hash_of "$archive") != "$sha256" ]] || return 0
        say "$archive is damaged, and is fetched again"
    fi
    if fetch_from_debian; then
        keep "$work/download" "the archive in Debian's source package"
        return
    fi
    say "fetching $upstream"
    curl --fail --silent --show-error --location --connect-timeout 30 --output "$work/download" "$upstream" ||
        fail "neither apt nor curl could fetch $title; get $upstream in another way," \
            "and name the file in PMUSIM_${title^^}_ARCHIVE"
    keep "$work/download" "$upstream"
}

# open_cache [ARCHIVE]. Children inherit the lock, so it lasts as long as any of them.
open_cache() {
    mkdir -p "$cache" || fail "cannot keep $title in $cache; set XDG_CACHE_HOME"
    exec {lock}<"$cache"
    flock --nonblock "$lock" || { say "waiting for another build of $title" && flock "$lock"; }
    [[ -z ${1:-} ]] || keep "$1" "$1"
}

# unpack DIRECTORY
unpack() {
    mkdir -p "$1"
    tar -C "$1" --strip-components=1 --no-same-owner --no-same-permissions -xzf "$archive"
}
