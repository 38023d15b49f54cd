#!/usr/bin/env bash
# Usage: guest_test.sh BUILD_DIRECTORY TEST_FILE RUN
#
# Runs a test under the fast engine. Most RUNs then replay its trace under the step engine.
set -euo pipefail
PATH=$1:$PATH
traces=${2%.test.json}.$3.traces
rm -rf "$traces"
test=(pmusim test --timeout 290 --traces "$traces")

case $3 in
replay) "${test[@]}" --keep-traces "$2" && "${test[@]}" --engine step "$traces" ;;
verify-step) "${test[@]}" --keep-traces "$2" && "${test[@]}" --engine step --verify "$traces" ;;
verify-fast) "${test[@]}" --verify "$2" ;;
verify-fast-and-replay) "${test[@]}" --verify --keep-traces "$2" && "${test[@]}" --engine step "$traces" ;;
*) false ;;
esac || exit
rm -rf "$traces"
