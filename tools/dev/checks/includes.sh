#!/usr/bin/env bash
# Usage: includes.sh SOURCE_DIRECTORY
#
# Checks the source against the order of folders in its tools/dev/checks/layers.txt. It prints each
# folder that has no row there, and each #include, or `source` in a script, that no row allows.
set -euo pipefail
export LC_ALL=C
cd "$1"
table=tools/dev/checks/layers.txt
status=0

complain() {
    echo "$*"
    status=1
}

rows=()
declare -A patterns may_use

read_table() {
    local number=0 row uses used pattern
    while read -r row uses; do
        number=$((number + 1))
        [[ $row == [^#]*: ]] || continue
        row=${row%:}
        pattern=${row%/...}
        pattern="^(${pattern//\*/[^/]+})"
        [[ $row == */... ]] && pattern+='(/|$)' || pattern+='$'
        row=${row%/...}
        [[ ! -v patterns["$row"] ]] || complain "$table:$number: $row has a row already"
        read -ra uses <<<"$uses"
        for used in "${uses[@]}"; do
            [[ -v patterns["$used"] ]] || complain "$table:$number: $used has no row above that of $row"
        done
        rows+=("$row")
        patterns[$row]=$pattern
        may_use[$row]=" ${uses[*]} include/pmusim "
    done <"$table"
}

# For each folder with source in it: its row, and the folder that it counts as part of.
declare -A row_of unit_of

is_test() {
    [[ $1/ == */tests/* ]]
}

classify() {
    local folder=$1 base=$1 row
    ! is_test "$folder" || [[ -v patterns["$folder"] ]] || base=${folder%%/tests*}
    [[ ! -v patterns["$base"] ]] || { row_of[$folder]=$base unit_of[$folder]=$base && return; }
    for row in "${rows[@]}"; do
        if [[ $base =~ ${patterns[$row]} ]]; then
            row_of[$folder]=$row unit_of[$folder]=${BASH_REMATCH[1]}
            return
        fi
    done
    complain "$folder: this folder has no row in $table"
}

may_include() {
    local user=$1 used=$2 allowed=${may_use[${row_of[$1]}]}
    if is_test "$user"; then
        allowed+='guest-tests guest-tests/claims tools/dev/testing tools/dev/setup '
    elif is_test "$used"; then
        return 1
    fi
    [[ ${unit_of[$user]} == "${unit_of[$used]}" || $allowed == *" ${row_of[$used]} "* ]]
}

# check FILE LINE PATH looks for the path as the compiler does. A system header is not found.
check() {
    local user=${1%/*} path
    if [[ $3 == unicorn/* && $1 != cpu/unicorn/* ]]; then
        complain "$1:$2: only cpu/unicorn may include Unicorn"
    fi
    for path in "$user/$3" "include/$3" "$3"; do
        [[ -f $path ]] || continue
        [[ $path != *./* ]] || path=$(realpath -s --relative-to=. "$path")
        local used=${path%/*}
        if [[ -v row_of["$user"] && -v row_of["$used"] ]] && ! may_include "$user" "$used"; then
            complain "$1:$2: $user may not include from $used"
        fi
        return
    done
}

# A build directory has no CMakeLists.txt at its top, so it is left out whatever its name.
list_sources() {
    local top
    for top in *; do
        if [[ -f $top/CMakeLists.txt || $top == include || $top == examples ]]; then
            find "$top" -name CMakeFiles -prune -o -type f -regex '.*\.\(c\|cpp\|h\|S\|sh\)' -print
        fi
    done | sort
}

read_table
mapfile -t files < <(list_sources)
while read -r folder; do
    classify "$folder"
done < <(printf '%s\n' "${files[@]%/*}" | sort -u)

# Each `source` has a directive for shellcheck, which gives the path from the root.
while IFS=: read -r file line path; do
    check "$file" "$line" "$path"
done < <(grep -HnoP '^\s*#\s*(include\s*["<]|shellcheck source=)\K[^">\s]+' "${files[@]}")
exit "$status"
