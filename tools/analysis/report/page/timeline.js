// @ts-check
// The timeline: which tracks it shows, its range, and the pointer and the keys on it.

/** @typedef {{track: Track, index: number, canvas: HTMLCanvasElement, remark: HTMLElement}} Lane */

const LEAST_SPAN = 16;
const LEAST_DRAG = 4;

/** @type {Lane[]} */
let lanes = [];
let isTimelineNear = false;
const selection = Object.assign(element('div', ''), {id: 'selection', hidden: true});
const moment = Object.assign(element('div', ''), {id: 'moment', hidden: true});

/** @type {(members?: State) => TimeRange} */
function chosenRange(members = state) {
  const [from, to] = [indexIn(members.from, profile.duration) ?? 0, indexIn(members.to, profile.duration + 1) ?? profile.duration];
  return from < to ? {from, to} : {from: 0, to: profile.duration};
}

/** @type {(from: number, to: number) => Record<string, string | number>} */
function rangeChanges(from, to) {
  const span = Math.min(Math.max(Math.round(to - from), LEAST_SPAN), profile.duration);
  const start = Math.max(Math.min(Math.round((from + to - span) / 2), profile.duration - span), 0);
  return span === profile.duration ? {from: '', to: ''} : {from: start, to: start + span};
}

/** @type {(start: number, end: number) => Record<string, string | number>} */
function rangeAround(start, end) {
  const margin = end > start ? (end - start) / 2 + LEAST_SPAN : 500;
  return rangeChanges(start - margin, end + margin);
}

/** @type {(factor: number, shift: number) => Promise<void>} */
function moveRange(factor, shift) {
  const {from, to} = chosenRange(stateInAddress());
  const middle = (from + to) / 2 + shift * (to - from);
  return go(rangeChanges(middle - factor * (to - from) / 2, middle + factor * (to - from) / 2), 'moving');
}

/**
 * It has enough digits to tell apart times that differ by a hundredth of `span`.
 * @type {(cycles: number, span: number) => string}
 */
function timeText(cycles, span) {
  const unit = Math.min(Math.max(Math.ceil(-Math.log10(Math.max(cycles, span) / profile.clockHz) / 3), 0), 3);
  const scale = 1000 ** unit / profile.clockHz;
  const digits = Math.min(Math.max(2 - Math.floor(Math.log10(Math.max(span, 1) * scale)), 0), 12);
  return `${(cycles * scale).toFixed(digits)} ${['s', 'ms', 'µs', 'ns'][unit]}`;
}

/** @type {(lane: Lane) => string} */
const titleOf = ({track}) => (track.cpu !== null && !byId('cpu').parentElement?.hidden ? `CPU ${track.cpu}: ` : '') + track.name;

/** With several CPUs, rates and counters are shown for the chosen one. */
function makeLanes() {
  const cpu = chosenFilter('cpu');
  const hasOneCpu = cpu || byId('cpu').parentElement?.hidden;
  lanes = profile.tracks.flatMap((track, index) => {
    const isShown = (track.cpu === null || (cpu ? track.cpu === Number(cpu) : hasOneCpu || track.kind !== 'values')) &&
                    (track.event === null || track.event === profile.events[chosenEvent()]);
    return isShown ? [{track, index, canvas: document.createElement('canvas'), remark: element('small', '')}] : [];
  });
  replaceKeepingFocus(byId('tracks'), ...lanes.map(lane => {
    Object.assign(lane.canvas, {tabIndex: 0, role: 'application', ariaLabel: titleOf(lane), onkeydown: pressKey.bind(null, lane)});
    lane.canvas.dataset.key = `track ${lane.index}`;
    lane.canvas.style.height = `${heightOf(lane.track)}px`;
    return element('div', 'track', titleOf(lane), lane.remark, lane.canvas);
  }), selection, moment);
  byId('timeline').hidden = lanes.length === 0;
}

/** @type {(band: HTMLElement, from: number, to: number) => void} */
function placeBand(band, from, to) {
  band.hidden = to < 0 || from > 1;
  band.style.cssText = `left: ${100 * Math.max(from, 0)}%; width: ${100 * (Math.min(to, 1) - Math.max(from, 0))}%`;
}

/** @type {() => Promise<void>} */
async function drawTimeline() {
  const range = chosenRange();
  const span = range.to - range.from;
  const marked = profile.findings[indexIn(state.finding, profile.findings.length) ?? -1]?.moment ?? [-Infinity, -Infinity];
  byId('span').textContent = `${timeText(range.from, span)} to ${timeText(range.to, span)}: ${counted(span, 'cycle')} from cycle ${numberText(range.from)}`;
  placeBand(moment, (marked[0] - range.from) / span, (marked[1] - range.from) / span);
  if (!isTimelineNear) {
    return;
  }
  const width = byId('tracks').clientWidth;
  await Promise.all(lanes.map(async lane => lane.remark.textContent = drawTrack(lane.canvas, lane.track, await entriesOf(lane.index), range, width)));
  byId('timeline-note').textContent = [
    lanes.some(({track}) => showsSamples(track, range, width))
      ? 'This run is too long for every call to be kept, so at this zoom the functions are known only at the moments that are drawn. Interrupts and overflows have their exact times.' : '',
    lanes.some(({track}) => track.thinning > 1) ? 'Only some overflows and interrupts were kept. An overflow that was kept has its handler.' : '',
  ].join(' ').trim();
}

/** @type {(lane: Lane, entries: Entries, i: number) => Promise<string>} */
async function describe({track}, {starts, lengths, values, names, nameAt}, i) {
  const when = `cycle ${numberText(starts[i])}`;
  if (track.kind !== 'slices') {
    const what = track.kind === 'marks' ? names[nameAt[i]] : `${track.name}: ${numberText(values[i])}`;
    return lengths[i] ? `${what}, over ${counted(lengths[i], 'cycle')} from ${when}` : `${what}, at ${when}`;
  }
  const overflows = track.name === 'PMU interrupts' ? profile.tracks.findIndex(other => other.name === 'overflows' && other.cpu === track.cpu) : -1;
  const cause = overflows < 0 ? undefined : (await entriesOf(overflows)).starts.findLast(start => start <= starts[i]);
  return `${names[nameAt[i]]}: ${track.resolution > 1 ? 'about ' : ''}${counted(lengths[i], 'cycle')} from ${when}` +
         (cause === undefined ? '' : `, ${counted(starts[i] - cause, 'cycle')} after the overflow`);
}

/** @type {(lane: Lane, entries: Entries, i: number, gesture?: string) => Promise<void>} */
async function zoomToEntry(lane, entries, i, gesture) {
  byId('reading').textContent = await describe(lane, entries, i);
  await go(rangeAround(entries.starts[i], entries.starts[i] + entries.lengths[i]), gesture);
}

/** @type {(lane: Lane, event: KeyboardEvent) => Promise<void>} */
async function pressKey(lane, event) {
  /** @type {Record<string, [factor: number, shift: number]>} */
  const moves = {'+': [0.5, 0], '=': [0.5, 0], '-': [2, 0], ArrowLeft: [1, -0.25], ArrowRight: [1, 0.25], Escape: [1e15, 0]};
  const direction = {n: 1, p: -1}[event.key.toLowerCase()];
  if (event.altKey || event.ctrlKey || event.metaKey || !(direction || moves[event.key])) {
    return;
  }
  event.preventDefault();
  if (!direction) {
    return moveRange(...moves[event.key]);
  }
  const entries = await entriesOf(lane.index);
  const {from, to} = chosenRange(stateInAddress());
  const origin = to - from === profile.duration ? (direction > 0 ? -2 : to + 2) : (from + to) / 2;
  let [best, nearest] = [-1, Infinity];
  forVisible(entries, {from: 0, to: Infinity}, (i, start, end) => {
    const around = rangeAround(start, end);
    const distance = direction * ((start + end) / 2 - origin);
    if (distance > 1 && distance < nearest && (around.from !== from || around.to !== to)) {
      [best, nearest] = [i, distance];
    }
  });
  if (best >= 0) {
    await zoomToEntry(lane, entries, best, 'moving');
  }
}

/** @type {(event: PointerEvent) => number} */
function fractionAt(event) {
  const box = byId('tracks').getBoundingClientRect();
  return Math.max(Math.min((event.clientX - box.left) / box.width, 1), 0);
}

/** @type {(fraction: number) => number} */
const timeAt = fraction => chosenRange().from + fraction * (chosenRange().to - chosenRange().from);

/** @type {(event: PointerEvent) => Promise<?[Lane, Entries, number]>} */
async function entryAt(event) {
  const lane = lanes.find(each => each.canvas === document.elementFromPoint(event.clientX, event.clientY));
  if (!lane) {
    return null;
  }
  const entries = await entriesOf(lane.index);
  const time = timeAt(fractionAt(event));
  const row = Math.floor((event.clientY - lane.canvas.getBoundingClientRect().top) / SLICE_HEIGHT);
  const slack = timeAt(LEAST_DRAG / lane.canvas.clientWidth) - timeAt(0);
  let [best, nearest] = [-1, Infinity];
  forVisible(entries, {from: time - slack, to: time + slack}, (i, start, end) => {
    const distance = Math.max(start - time, time - end, 0);
    if (distance < nearest && (lane.track.kind === 'values' || entries.values[i] === row)) {
      [best, nearest] = [i, distance];
    }
  });
  return best < 0 || showsSamples(lane.track, chosenRange(), lane.canvas.clientWidth) ? null : [lane, entries, best];
}

/** @type {?number} */
let pressedAt = null;

byId('tracks').onpointerdown = event => {
  if (event.button === 0) {
    pressedAt = fractionAt(event);
    byId('tracks').setPointerCapture(event.pointerId);
  }
};
byId('tracks').onpointermove = async event => {
  if (pressedAt !== null) {
    return placeBand(selection, Math.min(pressedAt, fractionAt(event)), Math.max(pressedAt, fractionAt(event)));
  }
  const found = await entryAt(event);
  byId('reading').textContent = found ? await describe(...found) : `cycle ${numberText(Math.round(timeAt(fractionAt(event))))}`;
};
byId('tracks').onpointerup = byId('tracks').onpointercancel = async event => {
  const [start, end] = [pressedAt, fractionAt(event)];
  pressedAt = null;
  selection.hidden = true;
  if (start === null || event.type === 'pointercancel') {
    return;
  }
  if (Math.abs(end - start) * byId('tracks').clientWidth >= LEAST_DRAG) {
    return go(rangeChanges(timeAt(Math.min(start, end)), timeAt(Math.max(start, end))));
  }
  const found = await entryAt(event);
  return found && zoomToEntry(...found);
};
byId('zoom-out').onclick = () => moveRange(4, 0);
byId('whole-run').onclick = () => go({from: '', to: ''});

addView(['event', 'cpu'], makeLanes);
addView(['event', 'cpu', 'from', 'to', 'finding'], drawTimeline);

new IntersectionObserver(changes => {
  isTimelineNear = changes[changes.length - 1].isIntersecting;
  redraw(drawTimeline);
}, {rootMargin: '100px'}).observe(byId('timeline'));
matchMedia('(prefers-color-scheme: dark)').onchange = () => redraw(drawTimeline);
