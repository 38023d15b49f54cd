// @ts-check
// The chosen event's counts under the chosen filters, and the search.

/**
 * @typedef {object} Counts
 * @property {number} whole
 * @property {Float64Array} before  by path: the counts of all the paths before it, and then of all
 * @property {Float64Array} self  these two are by function
 * @property {Float64Array} total
 * @property {boolean} isFiltered
 */

/** @type {(context: Context) => string[]} */
const processValues = ([, pid, name]) => name === null ? [] : [`all ${name}`, String(pid)];

/** @type {(id: string) => string} */
function chosenFilter(id) {
  const options = [.../** @type {HTMLSelectElement} */ (byId(id)).options];
  return options.some(option => option.value === state[id]) ? state[id] ?? '' : '';
}

/** @type {(key: string) => Promise<Counts>} */
const countsFor = cached(4, async key => {
  const [event, process, library, cpu, level] = JSON.parse(key);
  const isGroupKept = Uint8Array.from(profile.contexts.flatMap(context => profile.levels.map(name =>
    Number((!process || processValues(context).includes(process)) && (!cpu || context[0] === Number(cpu)) && (!level || name === level)))));
  const isFunctionKept = Uint8Array.from(model.objectOf, object => Number(!library || profile.objects[object - 1] === library));
  return {...addUp(await numbersOf(`counts-${event}`), isGroupKept, isFunctionKept), isFiltered: Boolean(process || library || cpu || level)};
});

/** @type {() => Promise<Counts>} */
const chosenCounts = () => countsFor(JSON.stringify([chosenEvent(), ...COUNTED.slice(1).map(chosenFilter)]));

/** @type {(leaves: Numbers, isGroupKept: Uint8Array, isFunctionKept: Uint8Array) => Omit<Counts, 'isFiltered'>} */
function addUp(leaves, isGroupKept, isFunctionKept) {
  const {names, functionAt, sizeAt, isRecursiveAt, leafCountAt, groupOfLeaf} = model;
  const before = new Float64Array(functionAt.length + 1);
  const self = new Float64Array(names.length);
  const total = new Float64Array(names.length);
  for (let path = 0, leaf = 0; path < functionAt.length; path++) {
    let count = 0;
    for (const end = leaf + leafCountAt[path]; leaf < end; leaf++) {
      count += isGroupKept[groupOfLeaf[leaf]] * leaves[leaf];
    }
    count *= isFunctionKept[functionAt[path]];
    before[path + 1] = before[path] + count;
    self[functionAt[path]] += count;
  }
  for (let path = 0; path < functionAt.length; path++) {
    total[functionAt[path]] += isRecursiveAt[path] ? 0 : before[path + sizeAt[path]] - before[path];
  }
  return {whole: before[functionAt.length], before, self, total};
}

/** @type {(counts: Counts, path: number) => number} */
const totalAt = (counts, path) => counts.before[path + model.sizeAt[path]] - counts.before[path];

/** @type {Int32Array | undefined} */
let knownParents;

/**
 * By path, its caller's path, or -1.
 * @type {() => Int32Array}
 */
function parents() {
  if (!knownParents) {
    const {sizeAt} = model;
    knownParents = new Int32Array(sizeAt.length).fill(-1);
    for (let path = 0; path < sizeAt.length; path++) {
      for (let callee = path + 1; callee < path + sizeAt[path]; callee += sizeAt[callee]) {
        knownParents[callee] = path;
      }
    }
  }
  return knownParents;
}

/** @type {() => string} */
const searchText = () => (state.search ?? '').trim();

/** @type {(text: string) => Uint8Array} */
const matchesFor = cached(1, text => {
  const pattern = new RegExp(text.replace(/[^\w\s]/g, letter => letter < '\x80' ? `\\${letter}` : letter), 'i');
  return Uint8Array.from(model.names, name => Number(pattern.test(name)));
});

/**
 * By function, whether the search finds it; or null without a search.
 * @type {() => ?Uint8Array}
 */
const matches = () => searchText() ? matchesFor(searchText()) : null;
