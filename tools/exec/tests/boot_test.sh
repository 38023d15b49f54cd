#!/usr/bin/env bash
# Booting Debian's kernel, with pmusim run and into the cache.
set -euo pipefail
# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "$0")/common.sh"

# The payload's place is in the boot header, and its last 4 bytes are its unpacked size.
unpack_vmlinux() {
    local sectors offset size
    sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$kernel")
    read -r offset size < <(od -An -tu4 -j $((0x248)) -N8 "$kernel")
    dd if="$kernel" of=payload iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) count=$((size - 4)) status=none
    { lz4 -dc payload || xz -dc payload || zstd -dc payload; } 2>/dev/null >vmlinux
}

make_initrd() {
    { echo /bin/sh /bin/sleep && ldd /bin/sh /bin/sleep; } | grep -o '/[^ :]*' | sort -u | xargs cp --parents -L -t .
    find bin lib* | cpio --create --format=newc --quiet >initrd
}

test_a_vmlinux_with_a_shell_on_the_console() {
    make_initrd
    unpack_vmlinux
    # The kernel drops what is typed before it opens the console.
    # shellcheck disable=SC2016 # the guest's shell expands it
    printf '%500s\n' '' 'sleep 600; echo sum=$((6 * 7))' 'exec /bin/sh -c "exit 5"' >input
    expect_status 126 pmusim run vmlinux --initrd initrd --append 'rdinit=/bin/sh' --stats stats.json <input
    expect_in out 'Core2 events' sum=42 'Attempted to kill init! exitcode=0x00000500'
    expect_in err 'the kernel has panicked'
    expect_json stats.json '.halted_cycles > 599e9'
}

test_the_engines_agree_on_a_whole_boot() {
    cp "$subject" init
    ldd init | grep -o '/[^ ]*' | xargs cp --parents -L -t .
    find init lib* | cpio --create --format=newc --quiet >initrd
    expect_status 0 pmusim run "$kernel" --initrd initrd --append '-- off' --record boot.trace
    expect_in out 'reboot: Power down'
    pmusim replay --engine step boot.trace | cmp - out
}

test_the_cache_is_shared_and_rebuilt() {
    use_cache "$PWD/cache"
    pmusim exec --stats first.json true &
    pmusim exec --stats second.json true
    wait $!
    local boots=(cache/pmusim/boots/*)
    ((${#boots[@]} == 1))
    cp "${boots[0]}" whole
    printf damage | dd of="${boots[0]}" bs=1 seek=20000000 conv=notrunc status=none
    pmusim exec --stats rebuilt.json true
    cmp <(tail -c +10000000 whole | head -c -8) <(tail -c +10000000 "${boots[0]}" | head -c -8)
    pmusim exec --stats warm.json true
    cmp first.json second.json
    cmp first.json rebuilt.json
    cmp first.json warm.json
}

test_a_limit_on_file_sizes_only_keeps_the_boot_out_of_the_cache() {
    use_cache "$PWD/cache"
    (ulimit -f 2000 && expect_status 0 pmusim exec echo ran)
    expect_lines out ran
    expect_lines err
    [[ -z $(ls cache/pmusim/boots) ]]
}

test_a_damaged_kernel_is_fetched_again() {
    mkdir -p cache/pmusim
    cp -a "$kernels/" cache/pmusim/kernel
    ln -s "$XDG_CACHE_HOME/pmusim/boots" cache/pmusim/boots
    truncate -s 5000000 cache/pmusim/kernel/vmlinuz
    XDG_CACHE_HOME=$PWD/cache expect_status 0 pmusim exec true
    (($(stat -L -c %s cache/pmusim/kernel/vmlinuz) > 5000000))
}

# An apt that knows only the names of Ubuntu's packages stands in for Ubuntu's.
test_ubuntus_kernel_is_found() {
    mkdir -p bin cache/pmusim package/{DEBIAN,boot,lib/fs/fuse}
    ln -s "$XDG_CACHE_HOME/pmusim/boots" cache/pmusim/boots
    cp "$kernel" package/boot/vmlinuz-6.8.0-31-generic
    find "$(dirname "$(realpath "$kernel")")" -name 'fuse.ko*' -exec cp {} package/lib/fs/fuse ';'
    printf '%s\n' 'Package: kernel' 'Version: 1' 'Architecture: amd64' 'Maintainer: tests' 'Description: kernel' >package/DEBIAN/control
    dpkg-deb -Znone --build package kernel.deb >/dev/null
    printf '#!/bin/sh\ncase $* in *linux-image-virtual*) echo "  Depends: linux-image-6.8.0-31-generic" ;; *) exit 100 ;; esac\n' >bin/apt-cache
    printf '#!/bin/sh\ncase $* in *download*linux-image-6.8.0-31-generic*) cp "%s" . ;; *) exit 100 ;; esac\n' "$PWD/kernel.deb" >bin/apt-get
    chmod +x bin/*
    PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/cache expect_status 0 pmusim exec true
    [[ $(readlink cache/pmusim/kernel/vmlinuz) == amd64-6.8.0-31-generic/vmlinuz ]]
}

# Debian 12's kernel has FUSE as a module, and Debian 13's and Ubuntu's have it built in.
test_a_kernel_is_taken_with_its_modules() {
    local package release
    package=$(dirname "$(realpath "$kernel")")
    release=${package##*/amd64-}
    local installed=staged/lib/modules/$release
    mkdir -p linux/arch/x86/boot linux/fs/fuse "$installed/kernel/fs/fuse"
    cp "$kernel" linux/arch/x86/boot/bzImage
    touch "$installed/modules.builtin"
    if compgen -G "$package/fuse.ko*" >/dev/null; then
        expect_status 125 pmusim exec --kernel linux --modules staged true
        expect_in err CONFIG_FUSE_FS
        cp "$package"/fuse.ko* linux/fs/fuse
        cp "$package"/fuse.ko* "$installed/kernel/fs/fuse"
    fi
    for choice in linux linux/arch/x86/boot/bzImage "$release"; do
        expect_status 0 pmusim exec --kernel "$choice" uname -r
        expect_lines out "$release"
    done
    expect_status 0 pmusim exec --kernel linux --modules staged ls "/lib/modules/$release/kernel/fs"
    expect_lines out fuse
}

test_without_apt_a_kernel_can_be_put_in_the_cache() {
    mkdir -p cache/pmusim/kernel
    ln -s "$XDG_CACHE_HOME/pmusim/boots" cache/pmusim/boots
    cp "$(dirname "$(realpath "$kernel")")"/* cache/pmusim/kernel
    XDG_CACHE_HOME=$PWD/cache PATH=$build expect_status 0 pmusim exec /bin/true
    cmp "$kernel" cache/pmusim/kernel/vmlinuz
}

run_cases
