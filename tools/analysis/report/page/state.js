// @ts-check
// The page's one state, which lives in its address. Every view is drawn from it, and a control does
// nothing but change it. A member that is absent or makes no sense has its default.

/**
 * @typedef {object} State
 * @property {string} [event]
 * @property {string} [search]
 * @property {string} [process]  a pid, or "all NAME"
 * @property {string} [library]  an object's path
 * @property {string} [cpu]
 * @property {string} [level]
 * @property {string} [inverted]
 * @property {string} [zoom]  the functions that lead to a frame, joined by dots
 * @property {string} [rows]  of the flame graph, below that frame
 * @property {string} [function]
 * @property {string} [pc]  the chosen instruction of that function
 * @property {string} [sampling]  whose samples stand beside its code
 * @property {string} [from]  these two are the timeline's range, in cycles
 * @property {string} [to]
 * @property {string} [finding]  whose moment the timeline marks
 * A table's order is in a member that is named after it, such as "sort-functions".
 */
/** @typedef {{keys: string[], draw: () => void | Promise<void>, drawnFor?: string}} View */

/** @type {State & Record<string, string | undefined>} */
let state = {};
/** @type {View[]} */
const views = [];
let drawing = loadModel().then(loaded => void (model = loaded));
let latestGesture = '';

/** The members on which the counts depend. */
const COUNTED = ['event', 'process', 'library', 'cpu', 'level'];

/** @type {(text: string | undefined, count: number) => ?number} */
const indexIn = (text, count) => /^\d+$/.test(text ?? '') && Number(text) < count ? Number(text) : null;
/** @type {() => number} */
const chosenEvent = () => Math.max(profile.events.indexOf(state.event ?? ''), 0);
/** @type {() => State & Record<string, string>} */
const stateInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @type {(keys: string[], draw: View['draw']) => void} */
function addView(keys, draw) {
  views.push({keys, draw});
}

/**
 * Draws each view whose members have changed. Drawings take turns, so `state` stands still in one.
 * @type {() => Promise<void>}
 */
function draw() {
  const main = /** @type {HTMLElement} */ (document.querySelector('main'));
  main.ariaBusy = 'true';
  const turn = drawing = drawing.then(async () => {
    state = stateInAddress();
    await Promise.all(views.map(view => {
      const wanted = JSON.stringify(view.keys.map(key => state[key]));
      const isStale = view.drawnFor !== wanted;
      view.drawnFor = wanted;
      return isStale && view.draw();
    }));
  }).catch(error => {
    main.prepend(element('section', '', `The report could not be drawn. Its file may be cut short. ${error}`));
  }).finally(() => {
    main.ariaBusy = String(turn !== drawing);
  });
  return turn;
}

/**
 * For a change that is not one of the state, such as of the window's size.
 * @type {(...stale: View['draw'][]) => Promise<void>}
 */
function redraw(...stale) {
  views.filter(view => stale.includes(view.draw)).forEach(view => view.drawnFor = undefined);
  return draw();
}

/**
 * An empty value removes its member. Changes by one `gesture`, such as typing, are one step back.
 * @type {(changes: Record<string, string | number>, gesture?: string) => Promise<void>}
 */
function go(changes, gesture = '') {
  const members = Object.entries({...stateInAddress(), ...changes}).filter(([, value]) => value !== '');
  const hash = String(new URLSearchParams(members.map(([key, value]) => [key, String(value)])));
  if (hash !== location.hash.slice(1)) {
    history[gesture && gesture === latestGesture ? 'replaceState' : 'pushState'](null, '', `#${hash}`);
    latestGesture = gesture;
  }
  return draw();
}

/** @type {(target: HTMLElement, section: string) => void} */
function jumpTo(target, section) {
  target.focus({preventScroll: true});
  byId(section).scrollIntoView();
}

addEventListener('popstate', () => {
  latestGesture = '';
  draw();
});
