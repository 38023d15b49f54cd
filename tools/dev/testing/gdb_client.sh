# shellcheck shell=bash
# A client of GDB's remote protocol, on descriptor 3.

connect() {
    exec 3<>"/dev/tcp/127.0.0.1/$1"
}

send() {
    local sum=0 code i
    for ((i = 0; i < ${#1}; i++)); do
        printf -v code %d "'${1:i:1}"
        sum=$(((sum + code) % 256))
    done
    printf '$%s#%02x' "$1" "$sum" >&3
}

# Sets `reply`, and passes over what is only meant to be shown.
receive() {
    reply=O0
    while [[ $reply == O[0-9a-f]* ]]; do
        read -r -t 100 -d '$' -u 3 _
        read -r -d '#' -u 3 reply
    done
}

ask() {
    send "$1"
    receive
}

monitor() {
    ask "qRcmd,$(printf %s "$1" | od -An -v -tx1 | tr -d ' \n')"
}
