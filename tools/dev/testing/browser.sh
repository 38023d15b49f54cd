# shellcheck shell=bash
# Drives headless Chromium through chromedriver, on a port of the loopback.

# ask METHOD PATH [JSON] prints the value of the answer.
ask() {
    curl --silent --show-error --noproxy '*' --fail-with-body -X "$1" ${3:+--data "$3"} "$driver$2" | jq -rc .value
}

# open_page FILE starts a browser, which ends with the shell.
open_page() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync '--window-size=1200,2000' "--user-data-dir=$PWD/browser") port
    ((EUID != 0)) || flags+=(--no-sandbox)
    : >driver.log
    chromedriver --port=0 >driver.log &
    driver_process=$!
    until port=$(grep -oP 'successfully on port \K[0-9]+' driver.log); do
        kill -0 "$driver_process"
        sleep 0.05
    done
    driver=http://127.0.0.1:$port/session
    trap 'ask DELETE "" >/dev/null; kill "$driver_process"' EXIT
    driver+=/$(ask POST '' "$(printf '%s\n' "${flags[@]}" | jq -Rn --arg binary "$(command -v chromium)" \
        '{capabilities: {alwaysMatch: {"goog:chromeOptions": {binary: $binary, args: [inputs]}}}}')" | jq -r .sessionId)
    ask POST /url "$(jq -n --arg url "file://$(realpath "$1")" '{url: $url}')" >/dev/null
}

# evaluate EXPRESSION
evaluate() {
    ask POST /execute/sync "$(jq -n --arg script "return $1" '{script: $script, args: []}')"
}

find_element() {
    ask POST /element "$(jq -n --arg path "$1" '{using: "xpath", value: $path}')" | jq -r '.[]'
}

# click XPATH
click() {
    ask POST "/element/$(find_element "$1")/click" '{}' >/dev/null
}

# type_in XPATH TEXT
type_in() {
    ask POST "/element/$(find_element "$1")/value" "$(jq -n --arg text "$2" '{text: $text}')" >/dev/null
}
