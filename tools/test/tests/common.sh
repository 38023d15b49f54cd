# shellcheck shell=bash
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../dev/testing/end_to_end.sh"

# printing NAME TEXT [KEYS] writes NAME.test.json, whose guest prints TEXT, a JSON string's inside.
printing() {
    guests echo
    echo "{\"guest\": \"echo.elf\", \"input\": \"$2~\"${3:+, $3}}" >"$1.test.json"
}

# expect_report STATUS ARGUMENT... runs pmusim test, and leaves its lines unindented in out, without the
# commands that replay failures.
expect_report() {
    expect_status "$1" pmusim test "${@:2}"
    sed -i 's/^       //; /^to replay it: /d' out
}
