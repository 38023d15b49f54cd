#!/usr/bin/env bash
# Compiles C and assembly into a guest, with pmusim's runtime and profiler.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
data=$here/@DATA_FROM_PROGRAMS@
PATH=$here:$PATH:${XDG_CACHE_HOME:-${HOME:-}/.cache}/pmusim/bfin-elf/bin

# shellcheck disable=SC2190 # CMake fills in the pairs
declare -A architectures=(@GUESTS_BY_MACHINE@)

usage() {
    cat <<'END'
Usage: pmusim-cc [-m MACHINE] [--arch NAME] [-o FILE] [OPTION...] SOURCE...

Compile .c and .S files into a guest, with pmusim's runtime and profiler.

Options:
  -m, --machine NAME            one from 'pmusim list' (default: penryn)
      --arch NAME               x86_64, mipsel or thumb, on a machine that has it
  -o FILE                       the guest (default: guest.elf)
  -h, --help                    show this help

Other options, such as -O0, -DNAME=1 and -pg, go to the compiler, and -Wl,... -L and -l to the linker.
-T names a linker script in place of the runtime's.
END
}

fail() {
    echo "pmusim-cc: $*" >&2
    exit 125
}

machine=penryn arch='' output=guest.elf sources=() options=() link_options=() script=''
while (($# > 0)); do
    [[ $# -gt 1 || ! $1 =~ ^(-[moIDULlT]|--machine|--arch|-include|-isystem|-iquote)$ ]] || fail "$1 needs a value"
    case $1 in
    -h | --help) usage && exit ;;
    -m | --machine) machine=$2 && shift ;;
    --machine=*) machine=${1#*=} ;;
    --arch) arch=$2 && shift ;;
    --arch=*) arch=${1#*=} ;;
    -o) output=$2 && shift ;;
    -o*) output=${1#-o} ;;
    -T) script=$2 && shift ;;
    -T*.ld | -T*.lds) script=${1#-T} ;;
    -[Ll]) link_options+=("$1$2") && shift ;;
    -[LlT]*) link_options+=("$1") ;;
    -Wl,*) IFS=, read -ra words <<<"${1#-Wl,}" && link_options+=("${words[@]}") ;;
    -[cSE]) fail "$1 is not supported: pmusim-cc makes a whole guest, so give it all the sources at once" ;;
    -[IDU] | -include | -isystem | -iquote) options+=("$1" "$2") && shift ;;
    -*) options+=("$1") ;;
    *) sources+=("$1") ;;
    esac
    shift
done

choices=${architectures[${machine:-?}]:-}
[[ $choices ]] || fail "unknown machine '$machine'; the machines are: $(printf '%s\n' "${!architectures[@]}" | sort | xargs)"
arch=${arch:-${choices%% *}}
[[ " $choices " == *" $arch "* ]] || fail "$machine has no architecture '$arch'; it has: $choices"
((${#sources[@]} > 0)) || fail "no source given; see pmusim-cc --help"
for source in "${sources[@]}"; do
    [[ ! $source -ef $output ]] || fail "$output: is a source; give -o another file"
done
[[ -f $data/$arch/tools ]] || fail "this pmusim was built without a compiler for $machine; its docs/guide/building.md says how to add one"

compiler=() linker=()
# shellcheck source=/dev/null
source "$data/$arch/tools"
for tool in "${compiler[0]}" "${linker[0]}"; do
    command -v "$tool" >/dev/null || [[ $arch != bfin ]] || fail "$tool is missing; build it with $data/../setup/toolchains.sh"
    command -v "$tool" >/dev/null || fail "$tool is missing; install the packages clang and lld"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
objects=()
for source in "${sources[@]}"; do
    objects+=("$scratch/${#objects[@]}.o")
    "${compiler[@]}" -O2 -g -fno-pic -ffreestanding -fno-omit-frame-pointer -fno-stack-protector -fno-asynchronous-unwind-tables \
        -I"$data/include" -I"$data/include/runtime/standard" "${options[@]}" -c "$source" -o "${objects[-1]}"
done
objects+=("${link_options[@]}" "$data/$arch/libprofiler.a" "$data/$arch/libruntime.a")
[[ $arch != bfin ]] || objects+=("$("${compiler[0]}" -print-libgcc-file-name)")
"${linker[@]}" -T "${script:-$data/$arch/guest.ld}" "${objects[@]}" -o "$output"
