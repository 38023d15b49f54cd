# shellcheck shell=bash
# Drives a headless browser on a port of the loopback: Chromium through chromedriver, or, if $browser
# is firefox, Firefox through its own Marionette. Both take WebDriver's commands.

# ask COMMAND [JSON] prints the value of the answer. A command has Marionette's name.
ask() {
    "ask_${browser:-chromium}" "$1" "${2:-"{}"}"
}

ask_chromium() {
    local -A paths=([NewSession]='' [Navigate]=/url [ExecuteAsyncScript]=/execute/async [PerformActions]=/actions
        [Back]=/back [Forward]=/forward [Refresh]=/refresh [SwitchToFrame]=/frame [TakeScreenshot]=/screenshot)
    local body=(--data "$2")
    [[ $1 != TakeScreenshot ]] || body=()
    curl --silent --show-error --noproxy '*' "${body[@]}" "$driver${paths[$1]}" |
        jq -rc '.value | if .error? // false then .message | halt_error(1) else . end'
}

# A message is its length in bytes, a colon and JSON.
read_marionette() {
    local LC_ALL=C size
    read -rd : -u "$driver" size
    head -c "$size" <&"$driver"
}

ask_firefox() {
    local LC_ALL=C message="[0,0,\"WebDriver:$1\",$2]"
    printf %s "${#message}:$message" >&"$driver"
    read_marionette | jq -rc 'if .[2] then .[2].message | halt_error(1) else .[3].value end'
}

# await_text FILE PATTERN prints what matches, once the browser has written it.
await_text() {
    until grep -osP "$2" "$1"; do
        kill -0 "$driver_process"
        sleep 0.05
    done
}

start_chromium() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync "--window-size=1200,$2" "--user-data-dir=$PWD/browser")
    ((EUID != 0)) || flags+=(--no-sandbox)
    [[ $1 != dark ]] || flags+=(--force-dark-mode)
    chromedriver --port=0 >driver.log &
    driver_process=$!
    driver=http://127.0.0.1:$(await_text driver.log 'successfully on port \K[0-9]+')/session
    trap 'curl --silent --noproxy "*" -X DELETE "$driver" >/dev/null; kill "$driver_process"' EXIT
    driver+=/$(ask NewSession "$(printf '%s\n' "${flags[@]}" | jq -Rn --arg binary "$(command -v chromium)" \
        '{capabilities: {alwaysMatch: {"goog:chromeOptions": {binary: $binary, args: [inputs]}}}}')" | jq -r .sessionId)
}

start_firefox() {
    mkdir browser
    printf 'user_pref("%s", %s);\n' marionette.port 0 network.dns.disabled true network.proxy.type 0 \
        layout.css.prefers-color-scheme.content-override "$([[ $1 == dark ]] && echo 0 || echo 1)" >browser/user.js
    HOME=$PWD firefox-esr --headless --marionette --no-remote --profile browser --width 1200 --height "$2" &>driver.log &
    driver_process=$!
    trap 'kill "$driver_process"; wait "$driver_process" || true' EXIT
    exec {driver}<>"/dev/tcp/127.0.0.1/$(await_text browser/MarionetteActivePort '[0-9]+')"
    read_marionette >/dev/null
    ask NewSession >/dev/null
}

# start_browser [light|dark] [HEIGHT] starts one that ends with the shell.
start_browser() {
    "start_${browser:-chromium}" "${1:-light}" "${2:-1000}"
}

# open_page FILE [FRAGMENT]
open_page() {
    ask Navigate '{"url": "about:blank"}' >/dev/null
    ask Navigate "$(jq -n --arg url "file://$(realpath "$1")${2:+#$2}" '{url: $url}')" >/dev/null
}

# open_narrow_page FILE [FRAGMENT] opens it in a frame of 400 pixels, which is less than a window can have.
open_narrow_page() {
    echo "<body style='margin: 0'><iframe src='$1#${2:-}' style='width: 400px; height: 99vh; border: 0'></iframe>" >narrow.html
    open_page narrow.html
    ask SwitchToFrame '{"id": 0}' >/dev/null
}

# evaluate EXPRESSION waits until nothing on the page is busy, and then for the expression's value.
evaluate() {
    ask ExecuteAsyncScript "$(jq -n --arg expression "$1" '{args: [], script: "(async () => {
        do await new Promise(requestAnimationFrame); while (document.querySelector(`[aria-busy=true]`));
        return \($expression);
    })().then(arguments[0], error => arguments[0](String(error)))"}')"
}

# point XPATH [FRACTION] scrolls to the element, and prints a move to so far along it, as JSON.
point() {
    evaluate "await (async found => {
        found.scrollIntoView({block: 'nearest'});
        await new Promise(requestAnimationFrame);
        const box = found.getBoundingClientRect();
        return {type: 'pointerMove', x: Math.round(box.left + ${2:-0.5} * box.width), y: Math.round(box.top + Math.min(box.height / 2, 7))};
    })(document.evaluate(\`$1\`, document).iterateNext())"
}

# use_mouse ACTION... takes moves, and the words pointerDown and pointerUp.
use_mouse() {
    ask PerformActions "$(jq -n '{actions: [{type: "pointer", id: "mouse", parameters: {pointerType: "mouse"},
        actions: $ARGS.positional | map(fromjson? // {type: ., button: 0})}]}' --args "$@")" >/dev/null
}

# click XPATH [FRACTION]
click() {
    use_mouse "$(point "$@")" pointerDown pointerUp
}

# press KEY... takes letters, and the names below.
press() {
    evaluate 0 >/dev/null
    ask PerformActions "$(jq -n '{Tab: "\ue004", Enter: "\ue007", Left: "\ue012", Up: "\ue013", Right: "\ue014", Down: "\ue015"} as $keys |
        {actions: [{type: "key", id: "keys", actions: $ARGS.positional | map({type: ("keyDown", "keyUp"), value: ($keys[.] // .)})}]}' \
        --args -- "$@")" >/dev/null
}

# screenshot FILE
screenshot() {
    evaluate 0 >/dev/null
    ask TakeScreenshot '{"full": false}' | base64 -d >"$1"
}
