# shellcheck shell=bash
# Starts and ends a pmusim that serves GDB's remote protocol.

# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "${BASH_SOURCE[0]}")/end_to_end.sh"
export replay=$build/guest-tests/replay

# serve ARGUMENT... starts pmusim, and sets `port` and `server`.
serve() {
    : >server.err
    timeout 100 pmusim "$@" --gdb 0 >server.out 2>server.err <&0 &
    server=$!
    until port=$(grep -o 'localhost:[0-9]*' server.err); do
        kill -0 "$server"
        sleep 0.02
    done
    port=${port#*:}
}

# expect_end STATUS
expect_end() {
    local status=0
    wait "$server" || status=$?
    if ((status != $1)); then
        echo "pmusim ended with $status, not $1"
        cat server.err
        exit 1
    fi
}

# debug GUEST, with GDB's commands on stdin. They leave their output in out.
debug() {
    cat >commands
    timeout 100 gdb-multiarch -batch -nx -ex "target remote localhost:$port" -x commands "$1" >out 2>&1 ||
        expect_in out '(the end of the commands)'
}
