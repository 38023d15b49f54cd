// @ts-check
'use strict';

/**
 * @typedef {{old: number, new: number, change: number}} Counts
 * @typedef {Counts & {file: string, line: ?number, old_line: ?number, inlined: ?string}} Line
 * @typedef {Counts & {name: string, object?: string, lines?: Line[]}} Item
 * @typedef {{name: string, counts: number[], parent: ?Chain, callees: Chain[]}} Chain
 */

const MOST_ROWS = 200, MOST_LINES = 10, ROW_HEIGHT = 20, LEAST_WIDTH = 0.001;

/** @type {(id: string) => HTMLElement} */
const part = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** The JSON of `pmusim diff`, with `chains` as [parent's index, name, old, new]. */
const data = JSON.parse(part('data').textContent ?? '');

/** @type {(count: number) => string} */
const grouped = count => count.toLocaleString('en-US');

/** @type {(change: number) => string} */
const signed = change => (change > 0 ? '+' : '') + grouped(change);

/** @type {(change: number, whole: number) => string} */
const share = (change, whole) =>
  whole === 0 ? 'new' : `${change < 0 ? '' : '+'}${(100 * change / whole).toFixed(2)}%`;

/** @type {(change: number) => string} */
const direction = change => change > 0 ? 'more' : change < 0 ? 'less' : '';

/** @type {(parent: Element, tag: string, text?: string, className?: string) => HTMLElement} */
function add(parent, tag, text = '', className = '') {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

// The tables.

/** @type {(table: Element, counts: Counts, whole: number, name: string, note?: ?string) => HTMLElement} */
function addRow(table, counts, whole, name, note) {
  const row = add(table, 'tr');
  add(row, 'td', grouped(counts.old));
  add(row, 'td', grouped(counts.new));
  add(row, 'td', signed(counts.change), direction(counts.change));
  add(row, 'td', share(counts.change, whole), direction(counts.change));
  add(add(row, 'td', name), 'span', note ? ` in ${note}` : '', 'faint');
  return row;
}

/** @type {<T extends Counts>(rows: T[], most: number) => T[]} */
const largest = (rows, most) =>
  [...rows].sort((a, b) => Math.abs(b.change) - Math.abs(a.change)).slice(0, most);

/** @type {(title: string, noun: string, items: Item[]) => void} */
function addTable(title, noun, items) {
  if (items.length === 0) return;
  add(part('tables'), 'h2', title);
  const table = add(add(part('tables'), 'div', '', 'scroll'), 'table');
  const head = add(table, 'tr');
  for (const heading of ['old', 'new', 'change', noun === 'event' ? '' : 'of total', noun]) add(head, 'th', heading);
  for (const item of largest(items, MOST_ROWS)) {
    addRow(table, item, noun === 'event' ? item.old : data.total.old, item.name, item.object);
    for (const line of largest(item.lines ?? [], MOST_LINES)) {
      const place = `${line.line ? '' : 'the old '}${line.file.split('/').pop()}:${line.line ?? line.old_line}`;
      Object.assign(addRow(table, line, data.total.old, place, line.inlined), {className: 'line', title: line.file});
    }
  }
  if (items.length > MOST_ROWS) add(part('tables'), 'p', `${grouped(items.length - MOST_ROWS)} more changed by less.`, 'faint');
}

// The flame graph.

/** @type {Chain[]} */
const chains = [];
for (const [parent, name, ...counts] of data.chains) {
  const chain = {name, counts, parent: chains[parent] ?? null, callees: []};
  chain.parent?.callees.push(chain);
  chains.push(chain);
}
for (const chain of chains) chain.callees.sort((a, b) => a.name < b.name ? -1 : 1);

/** @type {(chain: Chain) => number} */
const changeOf = chain => chain.counts[1] - chain.counts[0];

/** @type {(chain: Chain) => string} */
const describe = chain => `${chain.name}: from ${grouped(chain.counts[0])} to ${grouped(chain.counts[1])} ` +
  `(${signed(changeOf(chain))}, ${share(changeOf(chain), data.total.old)} of the total)`;

/** The colour is full for the largest change in view. @type {(zoomed: Chain) => void} */
function drawFlame(zoomed) {
  const side = Number(/** @type {HTMLSelectElement} */ (part('side')).value);
  while (zoomed.parent && zoomed.counts[side] === 0) zoomed = zoomed.parent;
  /** @type {{chain: Chain, left: number, width: number, depth: number}[]} */
  const boxes = [];
  for (let chain = /** @type {?Chain} */ (zoomed); chain; chain = chain.parent) boxes.unshift({chain, left: 0, width: 1, depth: 0});
  boxes.forEach((box, depth) => box.depth = depth);
  let largestChange = 1;
  for (let i = boxes.length - 1; i < boxes.length; i++) {
    let {chain, left, depth} = boxes[i];
    largestChange = Math.max(largestChange, Math.abs(changeOf(chain)));
    for (const callee of chain.callees) {
      const width = callee.counts[side] / zoomed.counts[side];
      if (width >= LEAST_WIDTH) boxes.push({chain: callee, left, width, depth: depth + 1});
      left += width;
    }
  }
  const hadFocus = part('flame').contains(document.activeElement);
  part('flame').replaceChildren();
  for (const {chain, left, width, depth} of boxes) {
    const button = add(part('flame'), 'button', chain.name);
    const strength = 100 * Math.sqrt(Math.min(1, Math.abs(changeOf(chain)) / largestChange));
    button.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * ROW_HEIGHT}px;
      background: color-mix(in srgb, var(${changeOf(chain) > 0 ? '--grown' : '--shrunk'}) ${strength}%, var(--same))`;
    button.title = describe(chain);
    button.onclick = () => drawFlame(chain);
    button.onfocus = button.onmouseenter = () => part('detail').textContent = describe(chain);
    if (hadFocus && chain === zoomed) button.focus();
  }
  part('flame').style.height = `${(boxes[boxes.length - 1].depth + 1) * ROW_HEIGHT}px`;
  part('detail').textContent = describe(zoomed);
  part('side').onchange = () => drawFlame(zoomed);
}

const total = data.total;
add(part('title'), 'span', `${data.subject}: from ${grouped(total.old)} to ${grouped(total.new)} `);
add(part('title'), 'span', total.change === 0 ? '(no change)' : `(${signed(total.change)}, ${share(total.change, total.old)})`,
    direction(total.change));
document.title = `pmusim diff: ${part('title').textContent}`;
add(part('verdict'), 'strong', data.verdict ?? '', data.failed ? 'more' : '');
part('paths').textContent = `The old run is ${data.paths[0]}, and the new one is ${data.paths[1]}.`;
part('chains').hidden = chains.length === 0;
part('estimated').hidden = !data.estimated;
if (chains.length !== 0) drawFlame(chains[0]);
addTable('Functions and lines', 'function', data.functions);
addTable('Processes', 'process', data.processes);
addTable('Regions', 'region', data.regions);
addTable('Privilege levels', 'level', data.levels);
addTable('Events', 'event', data.events);
