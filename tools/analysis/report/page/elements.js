// @ts-check
// Elements, and numbers as text. Names come from the guest, and are only ever set as text.

const wholeNumbers = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const roundedNumbers = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 4});

/** @type {(value: number) => string} */
const numberText = value => (Number.isInteger(value) ? wholeNumbers : roundedNumbers).format(value);
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
/** @type {(part: number, whole: number) => number} */
const share = (part, whole) => whole ? part / whole : 0;
/** @type {(fraction: number) => string} */
const percent = fraction => `${(100 * fraction).toFixed(2)}%`;
/** @type {(path: string) => string} */
const baseName = path => path.slice(path.lastIndexOf('/') + 1);
/** @type {(file: number, line: number) => string} */
const placeText = (file, line) => file ? baseName(model.files[file - 1]) + (line ? `:${line}` : '') : '';
/** @type {(file: number, line: number) => string} */
const placeKey = (file, line) => file ? `${baseName(model.files[file - 1])} ${String(line).padStart(10)}` : '';

/** @type {(name: string) => number} */
function hue(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) {
    hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  }
  return 8 + hash % 44;
}

/** @type {(tag: string, style: string, ...children: (string | Node)[]) => HTMLElement} */
function element(tag, style, ...children) {
  const made = document.createElement(tag);
  made.className = style;
  made.append(...children);
  return made;
}

/**
 * `key` names the button across redrawings, so that it can keep the focus.
 * @type {(key: string, style: string, text: string, act: () => void) => HTMLElement}
 */
function button(key, style, text, act) {
  const made = element('button', style, text);
  made.dataset.key = key;
  made.onclick = act;
  return made;
}

/** @type {(place: HTMLElement, ...children: (string | Node)[]) => void} */
function replaceKeepingFocus(place, ...children) {
  const focused = /** @type {?HTMLElement} */ (place.contains(document.activeElement) ? document.activeElement : null);
  place.replaceChildren(...children);
  if (focused && focused !== place) {
    const same = /** @type {?HTMLElement} */ (place.querySelector(`[data-key="${focused.dataset.key}"]`));
    place.tabIndex = -1;
    (same ?? place).focus({preventScroll: true});
  }
}
