# shellcheck shell=bash
# For tests of the HTML report. The including script's arguments are the build directory and a browser.

# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../dev/testing/end_to_end.sh"
# shellcheck source=tools/dev/testing/browser.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../dev/testing/browser.sh"

browser=$2
if [[ $browser == firefox ]]; then
    hash firefox-esr || skip 'there is no Firefox; install the package firefox-esr'
elif ! hash chromium chromedriver || ! chromedriver --version >/dev/null; then
    skip 'there is no browser; install the packages chromium and chromium-driver'
fi

# value_of EXPRESSION, in which an element's id stands for it.
value_of() {
    evaluate "(({event, total, search, functions, findings, sampling, reading, span, inverted}) => $1)(
        new Proxy({}, {get: (_, id) => document.getElementById(id)}))"
}

# expect_value EXPRESSION PATTERN
expect_value() {
    local value
    value=$(value_of "$1")
    # shellcheck disable=SC2053 # it is a pattern
    if [[ $value != $2 && $value != "$2" ]]; then
        printf '%s\nis %s\nand not %s\n' "$1" "$value" "$2"
        exit 1
    fi
}

# expect_texts SELECTOR PATTERN...
expect_texts() {
    evaluate "[...document.querySelectorAll(\`$1\`)].map(each => each.textContent)" | jq -r '.[]' >texts
    expect_lines texts "${@:2}"
}

# expect_frames_of SELECTOR NAME... A narrow frame has its name only in its title.
expect_frames_of() {
    evaluate "[...document.querySelectorAll('$1')].map(each => each.title.split('\\n')[0])" | jq -r '.[]' >texts
    expect_lines texts "${@:2}"
}

expect_frames() {
    expect_frames_of .frame "$@"
}

expect_focus() {
    expect_value 'document.activeElement.textContent' "$1"
}

expect_total() {
    expect_value 'total.value.replaceAll(",", "")' "$1 *"
}

# expect_table_of FILE wants the first functions, and the total, to be those of the terminal's table.
expect_table_of() {
    evaluate '[...document.querySelectorAll("#functions tbody tr")].slice(0, 12).map(({cells}) =>
        [cells.length - 4, cells.length - 3, cells.length - 1, 0].map(i => cells[i].textContent).join(" "))' | jq -r '.[]' >rows
    awk 'NR > 1 && NR <= 13 { print $1, $2, $3, $4 }' "$1" | diff - rows
    expect_texts '#total' "$(awk '/ in all$/ { print $1 }' "$1") in all"
}

# choose MENU VALUE
choose() {
    evaluate "Object.assign(document.getElementById('$1'), {value: '$2'}).dispatchEvent(new Event('change'))" >/dev/null
}

# Each text must stand out from its background by WCAG's ratio of 4.5, on a share's bar too.
expect_contrast() {
    expect_value '(() => {
        const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
        const luminance = colours => {
            colours.forEach(colour => { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); });
            return [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
                const part = pen.getImageData(0, 0, 1, 1).data[i] / 255;
                return sum + weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
            }, 0.05);
        };
        const behind = each => each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : [];
        const texts = [...document.querySelectorAll("header *, main *")].filter(each => each.firstChild?.data?.trim() && each.offsetParent);
        return (texts.length > 100) + texts.filter(each => {
            const style = getComputedStyle(each);
            const bar = each.matches("td.share") ? [style.getPropertyValue("--wash")] : [];
            const ratio = luminance([style.color]) / luminance([...behind(each), ...bar]);
            return Math.max(ratio, 1 / ratio) < 4.5;
        }).map(each => each.outerHTML).join();
    })()' true
}
