// @ts-check
// One track of the timeline: its entries, and how they are drawn.

/**
 * A mark or a single reading ends where it starts. The value of a slice is its row.
 * @typedef {{starts: Numbers, lengths: Numbers, values: Numbers, nameAt: Numbers, names: string[]}} Entries
 */
/** @typedef {{from: number, to: number}} TimeRange */

const SLICE_HEIGHT = 15;
const VALUES_HEIGHT = 34;
const LETTER_WIDTH = 6.1;
const LEAST_SAMPLE_GAP = 6; // in pixels; from there on, a sampled track shows only its samples

/** @type {(index: number) => Promise<Entries>} */
async function entriesOf(index) {
  const [starts, lengths, values, nameAt] = await Promise.all(['starts', 'lengths', 'values', 'nameAt'].map(name => numbersOf(`track-${index}-${name}`)));
  return {starts, lengths, values, nameAt, names: await linesOf(`track-${index}-names`)};
}

/** @type {(track: Track) => number} */
const heightOf = track => track.kind === 'values' ? VALUES_HEIGHT : SLICE_HEIGHT * track.rows;

/** @type {(track: Track, range: TimeRange, width: number) => boolean} */
const showsSamples = (track, range, width) => track.resolution > 1 && track.resolution / (range.to - range.from) * width >= LEAST_SAMPLE_GAP;

/** @type {(entries: Entries, range: TimeRange, visit: (index: number, start: number, end: number) => void) => void} */
function forVisible({starts, lengths}, range, visit) {
  for (let i = 0; i < starts.length; i++) {
    if (starts[i] <= range.to && starts[i] + lengths[i] >= range.from) {
      visit(i, starts[i], starts[i] + lengths[i]);
    }
  }
}

/**
 * Returns the least and the greatest value that it has drawn, as text.
 * @type {(pen: CanvasRenderingContext2D, entries: Entries, range: TimeRange, xOf: (time: number) => number) => string}
 */
function drawValues(pen, entries, range, xOf) {
  let [least, most] = [Infinity, -Infinity];
  forVisible(entries, range, i => [least, most] = [Math.min(least, entries.values[i]), Math.max(most, entries.values[i])]);
  const [low, high] = [Math.min(least, 0), Math.max(most, 0)];
  /** @type {(value: number) => number} */
  const yOf = value => VALUES_HEIGHT * (1 - share(value - low, high - low));
  forVisible(entries, range, (i, start, end) =>
    pen.fillRect(xOf(start), yOf(entries.values[i]), xOf(end) - xOf(start) + 1, yOf(0) - yOf(entries.values[i])));
  return least > most ? 'no reading in this range' : [...new Set([least, most].map(numberText))].join(' to ');
}

/**
 * Returns what there is to say beside the track's name.
 * @type {(canvas: HTMLCanvasElement, track: Track, entries: Entries, range: TimeRange, width: number) => string}
 */
function drawTrack(canvas, track, entries, range, width) {
  canvas.width = width * devicePixelRatio;
  canvas.height = heightOf(track) * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const style = getComputedStyle(document.documentElement);
  const [blue, orange, text, vivid, light] = ['--true', '--sampled', '--text', '--vivid', '--light'].map(name => style.getPropertyValue(name));
  /** @type {(time: number) => number} */
  const xOf = time => Math.max(Math.min((width - 1) * share(time - range.from, range.to - range.from), width), -1);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '10px ui-monospace, monospace';
  pen.fillStyle = blue;
  if (track.kind === 'values') {
    return drawValues(pen, entries, range, xOf);
  }
  const colours = entries.names.map(name => track.kind === 'marks' ? orange : `hsl(${hue(name)} ${vivid} ${light})`);
  const drawnUntil = new Float64Array(track.rows).fill(-Infinity);
  /** @type {(i: number, left: number, right: number, room: number) => void} */
  function drawBox(i, left, right, room) {
    const row = entries.values[i];
    if (right <= drawnUntil[row] && left === drawnUntil[row] - 1) {
      return;
    }
    drawnUntil[row] = Math.max(right, left + 1);
    pen.fillStyle = colours[entries.nameAt[i]];
    pen.fillRect(left, SLICE_HEIGHT * row, drawnUntil[row] - left, SLICE_HEIGHT - 1);
    if (room > 4 * LETTER_WIDTH) {
      pen.fillStyle = text;
      pen.fillText(entries.names[entries.nameAt[i]].slice(0, (room - 6) / LETTER_WIDTH), left + 5, SLICE_HEIGHT * (row + 1) - 4);
    }
  }
  const isSampled = showsSamples(track, range, width);
  forVisible(entries, range, (i, start, end) => {
    if (!isSampled) {
      // A function has the pixels whose middles it covers, so that short calls are not overstated.
      const [left, right] = [Math.round(xOf(start)), Math.round(xOf(end))];
      return right > left || !track.resolution ? drawBox(i, left, right, right - left) : undefined;
    }
    const next = Math.max(start + 1, Math.ceil(range.from)) + profile.start;
    for (let time = Math.ceil(next / track.resolution) * track.resolution - profile.start; time <= Math.min(end, range.to); time += track.resolution) {
      drawBox(i, xOf(time), xOf(time) + 3, xOf(time + track.resolution) - xOf(time));
    }
  });
  return track.thinning > 1 ? `1 in ${numberText(track.thinning)}`
    : track.resolution > 1 ? `noted once in ${counted(track.resolution, 'cycle')}` : '';
}
