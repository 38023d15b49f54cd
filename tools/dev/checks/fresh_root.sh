#!/usr/bin/env bash
# Usage: fresh_root.sh SUITE GOAL...
#
# Makes a minimal system of a Debian suite with debootstrap, clones what is committed into it, and
# runs `make GOAL...` there. So the set-up must install all that those goals need.
# It needs root and a Debian mirror, and exits with 77 without them.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=tools/dev/setup/common.sh
source "$checkout/tools/dev/setup/common.sh"

skip() {
    say "no fresh root is made: $1"
    exit 77
}

(($# >= 2)) || fail "usage: fresh_root.sh SUITE GOAL..., as in: fresh_root.sh trixie demo"
((EUID == 0)) || skip "debootstrap and chroot need root; run this with sudo"
have debootstrap || install_packages debootstrap
mirror=$(debian_mirrors | sed -n '/^https\?:/{p;q}')
[[ -n $mirror ]] || skip "apt has no lists from a Debian mirror; on Debian, run 'apt-get update' first"

# Not /tmp, which may be small and may forbid devices.
root=$(mktemp -d /var/tmp/pmusim-root.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

say "making a fresh $1 in $root"
debootstrap --variant=minbase --include=make "$1" "$root" "$mirror" | sed -n '/^[EW]:/p'
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io" # nothing of it is kept
git clone --quiet "file://$checkout" "$root/pmusim"

# The mounts and the processes end with their namespaces.
# shellcheck disable=SC2016 # the inner shell expands them
unshare --mount --pid --kill-child sh -ec '
    mount -t proc proc "$0/proc"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
    chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin make -C /pmusim "$@"' "$root" "${@:2}"
