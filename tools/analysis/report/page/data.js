// @ts-check
// The profile, as html.c has put it into the page: a summary in JSON, and compressed parts that are
// unpacked when a view first needs them. A part is lines of text, or an array of numbers.
'use strict';

/** @typedef {Uint8Array | Uint16Array | Uint32Array | Float64Array} Numbers */
/** @typedef {{name: string, samples: number, lost: number, truth: number, error: number}} Sampling */
/** @typedef {[cpu: number, pid: number, process: ?string]} Context */
/**
 * @typedef {object} Track
 * @property {string} name
 * @property {'slices' | 'marks' | 'values'} kind
 * @property {?number} cpu
 * @property {?string} event  whose rate it is
 * @property {number} rows
 * @property {number} resolution  if over 1, its slices are true only at multiples of this time
 * @property {number} thinning  it has one entry in so many
 */
/**
 * @typedef {object} Finding
 * @property {string} text
 * @property {'failure' | 'warning' | 'note'} kind
 * @property {?[func: number, address: string]} site
 * @property {?[from: number, to: number]} moment
 */

/** @type {(id: string) => HTMLElement} */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @type {{title: string, events: string[], totals: number[], handler: number, objects: string[],
 *         contexts: Context[], levels: (?string)[], samplings: Sampling[], findings: Finding[],
 *         sitesPerPart: number, contextLines: number, hasSource: boolean, clockHz: number,
 *         start: number, duration: number, tracks: Track[]}}
 */
const profile = JSON.parse(byId('profile').textContent ?? '');

/**
 * Keeps the results for the latest few keys.
 * @type {<T>(most: number, make: (key: string) => T) => (key: string) => T}
 */
function cached(most, make) {
  const known = new Map();
  return key => {
    const value = known.has(key) ? known.get(key) : make(key);
    known.delete(key);
    known.set(key, value);
    if (known.size > most) {
      known.delete(known.keys().next().value);
    }
    return value;
  };
}

const wholeFile = new Promise(resolve => addEventListener('DOMContentLoaded', resolve));

/** @type {(name: string) => Promise<ArrayBuffer>} */
async function unpack(name) {
  if (!byId(`part-${name}`)?.nextElementSibling) {
    await wholeFile; // the first views are drawn while the browser still reads the later parts
  }
  const text = atob(byId(`part-${name}`).textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  const stream = new DecompressionStream('deflate');
  const writer = stream.writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Response(stream.readable).arrayBuffer();
}

/** @type {(name: string) => Promise<Numbers>} */
const numbersOf = cached(200, async name => {
  const bytes = await unpack(name);
  const types = {1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: Float64Array};
  return new types[/** @type {1 | 2 | 4 | 8} */ (Number(byId(`part-${name}`).dataset.width))](bytes);
});

/** @type {(name: string) => Promise<string[]>} */
const linesOf = cached(200, async name => new TextDecoder().decode(await unpack(name)).split('\n').slice(0, -1));

/**
 * What every view needs. Functions, files and paths go by their indexes. A path is a chain of calls,
 * and comes before its callees. A leaf is what one group has counted in one path, and a group is a
 * context at a privilege level. An object or a file is its index plus 1, or 0 for none.
 * @typedef {object} Model
 * @property {string[]} names
 * @property {string[]} files
 * @property {Numbers} objectOf  these four are by function
 * @property {Numbers} fileOf
 * @property {Numbers} lineOf
 * @property {Numbers} firstSiteOf  has one more, for the end of the last
 * @property {Numbers} functionAt  these four are by path
 * @property {Numbers} sizeAt  how many paths begin with this one, itself included
 * @property {Numbers} isRecursiveAt
 * @property {Numbers} leafCountAt
 * @property {Numbers} groupOfLeaf
 */

/** @type {() => Promise<Model>} */
async function loadModel() {
  const texts = ['names', 'files'];
  const numbers = ['objectOf', 'fileOf', 'lineOf', 'firstSiteOf', 'functionAt', 'sizeAt', 'isRecursiveAt', 'leafCountAt', 'groupOfLeaf'];
  const parts = await Promise.all([...texts.map(linesOf), ...numbers.map(numbersOf)]);
  return /** @type {Model} */ (/** @type {unknown} */ (Object.fromEntries([...texts, ...numbers].map((name, i) => [name, parts[i]]))));
}

/** @type {Model} */
let model;
