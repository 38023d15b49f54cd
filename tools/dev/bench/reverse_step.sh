#!/usr/bin/env bash
# Usage: reverse_step.sh BUILD_DIRECTORY there|back WORKLOAD
#
# Times the way to step 10^9 under the debugger, or one step back from there.
set -euo pipefail
# shellcheck source=tools/dev/testing/gdb_server.sh
source "$(dirname "$0")/../testing/gdb_server.sh"
# shellcheck source=tools/dev/testing/gdb_client.sh
source "$(dirname "$0")/../testing/gdb_client.sh"
cd "${SCRATCH:?}"

serve run --append scale=10 "$3"
connect "$port"
began=${EPOCHREALTIME//[.,]/}
monitor 'goto 1000000000'
if [[ $2 == back ]]; then
    began=${EPOCHREALTIME//[.,]/}
    ask bs
fi
ended=${EPOCHREALTIME//[.,]/}
ask k
expect_end 137
grep -q 'after 1,000,000,000 instructions\|after 999,999,9.. instructions' server.err
echo "microseconds=$((ended - began))"
