# shellcheck shell=bash
# Bash completion for pmusim and pmusim-cc. It asks the programs, and otherwise offers files.

_pmusim() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' command=("$1")
    [[ $1 == *-cc ]] || command+=("${COMP_WORDS[1]}")
    if [[ $before == -m || $before == --machine ]]; then
        words=$("${1%-cc}" list | cut -d ' ' -f 1)
    elif [[ $COMP_CWORD == 1 && $1 != *-cc ]]; then
        words="$("$1" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        words=$("${command[@]}" --help 2>/dev/null | sed -n 's/^ .\{5\}\(--[a-z-]*\).*/\1/p')
    elif [[ $before == trace && $COMP_CWORD == 2 ]]; then
        words='info dump diff'
    elif [[ $before =~ ^[a-z-]+$ && ($before == --* || $COMP_CWORD == 2) ]]; then
        words=$("${command[@]}" --help 2>/dev/null | sed -n "s/.* $before \[\?\([a-z-]*|[a-z|-]*\).*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _pmusim pmusim pmusim-cc
