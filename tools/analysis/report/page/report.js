// @ts-check
// The report's page. Names come from the guest, and are only ever set as text.
'use strict';

/** @typedef {[pc: string, text: string, place: string, samples: number, counts: number[]]} Site */
/** @typedef {[name: string, place: string, self: number[], total: number[], sites: Site[]]} Func */
/** @typedef {[func: number, depth: number, total: number[]]} Path  Each comes before its callees. */
/** @typedef {[func: number, samples: number, truth: number]} Sampled */
/** @typedef {{name: string, samples: number, lost: number, truth: number, error: number, rows: Sampled[]}} Sampling */
/** @typedef {[start: number, end: number, value: number, name: string]} Entry */
/** @typedef {{name: string, kind: 'slices' | 'marks' | 'values', entries: Entry[]}} Track */
/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} style
 * @property {(row: Row) => number | string} key  what it sorts by
 * @property {(row: Row) => string | Node} [show]  if not the key
 */

/** @type {(id: string) => HTMLElement} */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @type {{title: string, columns: string[], totals: number[], functions: Func[], paths: Path[],
 *         samplings: Sampling[], handler: number, clockHz: number, duration: number, tracks: Track[],
 *         findings: ?string}}
 */
const profile = JSON.parse(byId('data').textContent ?? '');

/** @type {{event: number, search: string, zoom: number, listed: ?Func, from: number, to: number}} */
const view = {event: 0, search: '', zoom: -1, listed: null, from: 0, to: profile.duration};

const FRAME_HEIGHT = 20;
const SLICE_HEIGHT = 15;
const MOST_SLICE_ROWS = 12;
const LEAST_FRAME_SHARE = 0.001;
const LEAST_SAMPLED_SHARE = 0.00005;
const numbers = new Intl.NumberFormat('en-US', {maximumFractionDigits: 2});

/** @type {(part: number, whole: number) => number} */
const share = (part, whole) => whole ? part / whole : 0;
/** @type {(fraction: number) => string} */
const percent = fraction => `${(100 * fraction).toFixed(2)}%`;
/** @type {(name: string) => boolean} */
const matches = name => name.toLowerCase().includes(view.search);
/** @type {(name: string) => number} */
const hue = name => 8 + [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0) % 44;

/** @type {(tag: string, style: string, ...children: (string | Node)[]) => HTMLElement} */
function element(tag, style, ...children) {
  const made = document.createElement(tag);
  made.className = style;
  made.append(...children);
  return made;
}

/** @type {(style: string, text: string, act: () => void) => HTMLElement} */
function button(style, text, act) {
  return Object.assign(element('button', style, text), {onclick: act});
}

// Tables.

/**
 * Returns the function that draws it. Only the first rows are made, so size does not slow it.
 * @template Row
 * @param {HTMLElement} place
 * @param {Column<Row>[]} columns
 * @param {() => Row[]} getRows
 * @param {{column: number, direction: number, limit: number}} state
 * @returns {() => void}
 */
function makeTable(place, columns, getRows, state) {
  /** @type {(column: Column<Row>, index: number) => HTMLElement} */
  function heading(column, index) {
    const made = element('th', /number|share/.test(column.style) ? column.style.replace('share', 'number') : '', button('', column.title, () => {
      const isText = !/number|share|bars/.test(column.style);
      state.direction = state.column === index ? -state.direction : isText ? 1 : -1;
      state.column = index;
      draw();
    }));
    made.ariaSort = index !== state.column ? null : state.direction > 0 ? 'ascending' : 'descending';
    return made;
  }
  /** @type {(column: Column<Row>, row: Row) => HTMLElement} */
  function cell(column, row) {
    const key = column.key(row);
    const isShare = column.style.includes('share');
    const made = element('td', column.style, column.show?.(row) ?? (typeof key === 'string' ? key : isShare ? percent(key) : numbers.format(key)));
    if (isShare) {
      made.style.setProperty('--share', percent(Number(key)));
    }
    return made;
  }
  /** @type {() => void} */
  function draw() {
    const keyed = getRows().map(row => ({row, key: columns[state.column].key(row)}));
    keyed.sort((a, b) => a.key < b.key ? -state.direction : a.key > b.key ? state.direction : 0);
    const body = keyed.slice(0, state.limit).map(({row}) => element('tr', '', ...columns.map(column => cell(column, row))));
    place.replaceChildren(element('table', '', element('thead', '', element('tr', '', ...columns.map(heading))), element('tbody', '', ...body)));
    if (keyed.length > state.limit) {
      place.append(button('more', `Show more of ${numbers.format(keyed.length)}`, () => {
        state.limit += 500;
        draw();
      }));
    }
  }
  return draw;
}

/** @type {(func: Func) => HTMLElement} */
const nameOf = func => button('name', func[0], () => {
  view.listed = func;
  drawListing();
  byId('code').scrollIntoView();
});

/** @type {Column<Func>[]} */
const functionColumns = [
  {title: 'Function', style: '', key: func => func[0], show: nameOf},
  {title: 'Source', style: 'place', key: func => func[1]},
  {title: 'Self', style: 'number', key: func => func[2][view.event]},
  {title: 'Self share', style: 'share', key: func => share(func[2][view.event], profile.totals[view.event])},
  {title: 'With callees', style: 'number', key: func => func[3][view.event]},
  {title: 'Share', style: 'share', key: func => share(func[3][view.event], profile.totals[view.event])},
];
const drawFunctions = makeTable(byId('functions'), functionColumns, () => profile.functions.filter(func => matches(func[0])),
                                {column: 2, direction: -1, limit: 10});

/** @type {Column<Site>[]} */
const siteColumns = [
  {title: 'Address', style: 'code place', key: site => site[0].padStart(16), show: site => site[0]},
  {title: 'Instruction', style: 'code', key: site => site[1]},
  {title: 'Source', style: 'place', key: site => site[2]},
  {title: 'Count', style: 'number', key: site => site[4][view.event]},
  {title: 'Of the function', style: 'share', key: site => share(site[4][view.event], view.listed?.[2][view.event] ?? 0)},
  {title: 'Samples', style: 'number sampled', key: site => site[3], show: site => site[3] ? numbers.format(site[3]) : ''},
];
const drawSites = makeTable(byId('listing'), siteColumns.slice(0, profile.samplings.length ? 6 : 5), () => view.listed?.[4] ?? [],
                            {column: 0, direction: 1, limit: 200});

/** @type {() => void} */
function drawListing() {
  byId('code').hidden = view.listed === null;
  byId('code-name').textContent = view.listed?.[0] ?? '';
  drawSites();
  if (view.listed?.[4].length === 0) {
    byId('listing').textContent = 'The report has no code for this function.';
  }
}

/** @type {(sampling: Sampling) => () => void} */
function makeSampling(sampling) {
  /** @type {(row: Sampled) => number} */
  const sampled = row => share(row[1], sampling.samples);
  /** @type {(row: Sampled) => number} */
  const truth = row => share(row[2], sampling.truth);
  /** @type {(fraction: number) => HTMLElement} */
  const bar = fraction => Object.assign(element('div', ''), {style: `width: ${percent(fraction)}`});
  /** @type {Column<Sampled>[]} */
  const columns = [
    {title: 'Function', style: '', key: row => profile.functions[row[0]][0], show: row => nameOf(profile.functions[row[0]])},
    {title: 'Samples', style: 'number', key: row => row[1]},
    {title: 'Sampled', style: 'number sampled', key: sampled, show: row => percent(sampled(row))},
    {title: 'True', style: 'number true', key: truth, show: row => percent(truth(row))},
    {title: 'Error', style: 'number', key: row => Math.abs(sampled(row) - truth(row)),
     show: row => (sampled(row) < truth(row) ? '' : '+') + (100 * (sampled(row) - truth(row))).toFixed(2)},
    {title: 'Sampled above true', style: 'bars', key: row => Math.max(sampled(row), truth(row)),
     show: row => element('span', '', bar(sampled(row)), bar(truth(row)))},
  ];
  const figures = [
    [percent(sampling.error), 'overall error'],
    [numbers.format(sampling.samples), 'samples'],
    [numbers.format(sampling.lost), 'lost'],
    [percent(share(profile.handler, profile.totals[0])), `of the ${profile.columns[0]} are the profiler's handler`],
  ].map(([figure, meaning]) => element('div', '', element('b', '', figure), element('span', '', meaning)));
  const place = element('div', '');
  byId('samplings').append(element('section', '', element('h2', '', 'Sampled beside true', element('small', '', sampling.name)),
                                   element('div', 'figures', ...figures), place));
  return makeTable(place, columns, () => sampling.rows.filter(row => sampled(row) + truth(row) >= LEAST_SAMPLED_SHARE && matches(profile.functions[row[0]][0])), {column: 5, direction: -1, limit: 8});
}

// The flame graph. Path -1 is the whole run.

const parents = new Int32Array(profile.paths.length);
const ends = new Int32Array(profile.paths.length); // the next path that is no callee of it
profile.paths.forEach((path, index) => {
  let parent = index - 1;
  while (parent >= 0 && profile.paths[parent][1] >= path[1]) {
    parent = parents[parent];
  }
  parents[index] = parent;
  for (let outer = index; outer >= 0; outer = parents[outer]) {
    ends[outer] = index + 1;
  }
});

/** @type {(index: number) => number} */
const countOf = index => (index < 0 ? profile.totals : profile.paths[index][2])[view.event];

/** @type {(index: number, left: number, width: number, style: string) => HTMLElement} */
function frameFor(index, left, width, style) {
  const func = index < 0 ? null : profile.functions[profile.paths[index][0]];
  const name = func?.[0] ?? 'all';
  const frame = element('div', `frame ${style} ${func && view.search && matches(name) ? 'match' : ''}`, name);
  frame.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; --hue: ${hue(name)};
                         top: ${index < 0 ? 0 : FRAME_HEIGHT * profile.paths[index][1]}px`;
  frame.title = `${name}\n${numbers.format(countOf(index))} (${percent(share(countOf(index), countOf(-1)))})`;
  frame.onclick = () => {
    view.zoom = index;
    view.listed = func ?? view.listed;
    drawFlame();
    drawListing();
  };
  return frame;
}

/** @type {() => void} */
function drawFlame() {
  const frames = document.createDocumentFragment();
  for (let outer = view.zoom; outer >= 0;) {
    outer = parents[outer];
    frames.append(frameFor(outer, 0, 1, 'outer'));
  }
  let deepest = 0;
  /** @type {(index: number, left: number, width: number) => void} */
  function add(index, left, width) {
    frames.append(frameFor(index, left, width, index < 0 ? 'outer' : ''));
    deepest = Math.max(deepest, profile.paths[index]?.[1] ?? 0);
    for (let callee = index + 1; callee < (ends[index] ?? ends.length); callee = ends[callee]) {
      const part = share(countOf(callee), countOf(view.zoom));
      if (part >= LEAST_FRAME_SHARE) {
        add(callee, left, part);
        left += part;
      }
    }
  }
  add(view.zoom, 0, 1);
  byId('flame').replaceChildren(frames);
  byId('flame').style.height = `${FRAME_HEIGHT * (deepest + 1)}px`;
}

/** @type {() => void} */
function drawMatches() {
  let count = 0;
  for (let index = 0; view.search && index < ends.length;) {
    const isMatch = matches(profile.functions[profile.paths[index][0]][0]);
    count += isMatch ? countOf(index) : 0;
    index = isMatch ? ends[index] : index + 1;
  }
  byId('matches').textContent = view.search ? `${percent(share(count, countOf(-1)))} match` : '';
}

// The timeline.

/** @type {(clocks: number) => string} */
function timeText(clocks) {
  const seconds = clocks / profile.clockHz;
  return seconds >= 1 ? `${numbers.format(seconds)} s` : seconds >= 1e-3 ? `${numbers.format(seconds * 1e3)} ms` : `${numbers.format(seconds * 1e6)} µs`;
}

/** @type {(track: Track) => () => void} */
function makeTrack(track) {
  const least = track.entries.reduce((low, entry) => Math.min(low, entry[2]), 0);
  const most = track.entries.reduce((high, entry) => Math.max(high, entry[2]), least);
  const height = track.kind === 'values' ? 34 : SLICE_HEIGHT * Math.min(most + 1, MOST_SLICE_ROWS);
  const canvas = document.createElement('canvas');
  const range = track.kind === 'values' ? `${numbers.format(least)} to ${numbers.format(most)}` : '';
  byId('timeline').append(element('div', '', track.name, element('small', '', range)), canvas);
  canvas.style.height = `${height}px`;

  /** @type {(event: MouseEvent) => number} */
  const timeAt = event => view.from + (view.to - view.from) * event.offsetX / canvas.clientWidth;
  let pressed = 0;
  canvas.onmousedown = event => pressed = timeAt(event);
  canvas.onmouseup = event => {
    const [from, to] = [pressed, timeAt(event)].sort((a, b) => a - b);
    [view.from, view.to] = to - from > (view.to - view.from) / 200 ? [from, to] : [0, profile.duration];
    drawTimeline();
  };
  canvas.onmousemove = event => {
    const time = timeAt(event);
    const slack = (view.to - view.from) / canvas.clientWidth;
    const entry = track.entries.find(([start, end, depth]) =>
      start - slack <= time && time <= end + slack && (track.kind === 'values' || depth === Math.floor(event.offsetY / SLICE_HEIGHT)));
    canvas.title = `${timeText(time)}\n${entry ? entry[3] || numbers.format(entry[2]) : ''}`;
  };

  return () => {
    const width = canvas.clientWidth;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const [blue, orange, text, vivid, light] =
      ['--true', '--sampled', '--text', '--vivid', '--light'].map(name => getComputedStyle(canvas).getPropertyValue(name));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '10px ui-monospace, monospace';
    /** @type {(value: number) => number} */
    const level = value => height * (1 - share(value - least, most - least));
    for (const [start, end, value, name] of track.entries) {
      const [left, right] = [start, end].map(time => width * share(time - view.from, view.to - view.from));
      if (right < 0 || left > width) {
        continue;
      }
      pen.fillStyle = track.kind === 'values' ? blue : track.kind === 'marks' ? orange : `hsl(${hue(name)} ${vivid} ${light})`;
      const [top, bottom] = track.kind === 'values' ? [level(value), level(0)] : [SLICE_HEIGHT * value, SLICE_HEIGHT * (value + 1) - 1];
      pen.fillRect(left, top, right - left + (track === profile.tracks[0] ? 0 : 1), bottom - top);
      const letters = Math.floor((right - Math.max(left, 0) - 4) / 6.1);
      if (letters > 2) {
        pen.fillStyle = text;
        pen.fillText(name.slice(0, letters), Math.max(left, 0) + 3, bottom - 4);
      }
    }
  };
}

const tracks = profile.tracks.map(makeTrack);

/** @type {() => void} */
function drawTimeline() {
  byId('span').textContent = `${timeText(view.from)} to ${timeText(view.to)}. Drag to zoom, and click to go back.`;
  tracks.forEach(draw => draw());
}

// The whole page.

const samplings = profile.samplings.map(makeSampling);

/** @type {() => void} */
function drawCounts() {
  byId('total').textContent = `${numbers.format(countOf(-1))} in all`;
  [...samplings, drawFlame, drawMatches, drawFunctions, drawListing].forEach(draw => draw());
}

const eventMenu = /** @type {HTMLSelectElement} */ (byId('event'));
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
eventMenu.append(...profile.columns.map(name => new Option(name)));
eventMenu.onchange = () => {
  view.event = eventMenu.selectedIndex;
  drawCounts();
};
searchBox.oninput = () => {
  view.search = searchBox.value.toLowerCase();
  drawCounts();
};
addEventListener('resize', drawTimeline);
matchMedia('(prefers-color-scheme: dark)').onchange = drawTimeline;

document.title = byId('title').textContent = profile.title;
byId('findings').hidden = profile.findings === null;
byId('findings-text').textContent = profile.findings || 'Nothing was found.';
view.listed = profile.functions.find(func => func[4].length !== 0) ?? null;
drawCounts();
drawTimeline();
