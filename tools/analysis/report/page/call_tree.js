// @ts-check
// The tree that a flame graph shows, from the top down or inverted. Nodes are made on demand.

/**
 * @typedef {object} TreeNode
 * @property {number} func  or -1 for the root
 * @property {number} count
 * @property {() => TreeNode[]} children  those that have a count
 * @property {(isMatch: Uint8Array) => number} matching  how much of the count has a match here or below
 */

/** @type {(counts: Counts, path: number) => TreeNode} */
function calleeNode(counts, path) {
  const {functionAt, sizeAt} = model;
  const end = path < 0 ? sizeAt.length : path + sizeAt[path];
  return {
    func: path < 0 ? -1 : functionAt[path],
    count: path < 0 ? counts.whole : totalAt(counts, path),
    children() {
      const children = [];
      for (let callee = path + 1; callee < end; callee += sizeAt[callee]) {
        if (totalAt(counts, callee)) {
          children.push(calleeNode(counts, callee));
        }
      }
      return children;
    },
    matching(isMatch) {
      let sum = 0;
      for (let at = Math.max(path, 0); at < end; at += isMatch[functionAt[at]] ? sizeAt[at] : 1) {
        sum += isMatch[functionAt[at]] ? totalAt(counts, at) : 0;
      }
      return sum;
    },
  };
}

/** @type {WeakMap<Uint8Array, Uint8Array>} */
const knownChainMatches = new WeakMap();

/**
 * By path, whether a function of its chain matches.
 * @type {(isMatch: Uint8Array) => Uint8Array}
 */
function chainMatches(isMatch) {
  let flags = knownChainMatches.get(isMatch);
  if (!flags) {
    const {functionAt, sizeAt} = model;
    knownChainMatches.set(isMatch, flags = new Uint8Array(sizeAt.length));
    for (let path = 0; path < sizeAt.length; path += flags[path] ? sizeAt[path] : 1) {
      if (isMatch[functionAt[path]]) {
        flags.fill(1, path, path + sizeAt[path]);
      }
    }
  }
  return flags;
}

/**
 * The inverted tree's nodes for some paths, each of which has a weight: one node for each function.
 * Paths of one function that have the same caller become one, a level further on.
 * @type {(paths: ArrayLike<number>, weights: ArrayLike<number>) => TreeNode[]}
 */
function callerNodes(paths, weights) {
  /** @type {Map<number, {count: number, paths: number[], weights: number[]}>} */
  const groups = new Map();
  for (let i = 0; i < paths.length; i++) {
    if (paths[i] < 0 || weights[i] === 0) {
      continue;
    }
    let group = groups.get(model.functionAt[paths[i]]);
    if (!group) {
      groups.set(model.functionAt[paths[i]], group = {count: 0, paths: [], weights: []});
    }
    group.count += weights[i];
    if (group.paths[group.paths.length - 1] === paths[i]) {
      group.weights[group.paths.length - 1] += weights[i];
    } else {
      group.paths.push(paths[i]);
      group.weights.push(weights[i]);
    }
  }
  return Array.from(groups, ([func, group]) => {
    /** @type {TreeNode[] | undefined} */
    let children;
    /** @type {TreeNode} */
    const node = {
      func,
      count: group.count,
      children: () => children ??= callerNodes(group.paths.map(path => parents()[path]), group.weights),
      matching(isMatch) {
        const flags = chainMatches(isMatch);
        return group.paths.reduce((sum, path, i) => sum + flags[path] * group.weights[i], 0);
      },
    };
    return node;
  }).sort((a, b) => b.count - a.count || a.func - b.func);
}

/** @type {WeakMap<Counts, TreeNode[]>} */
const innermostNodes = new WeakMap();

/** @type {(counts: Counts, isInverted: boolean) => TreeNode} */
function treeOf(counts, isInverted) {
  const root = calleeNode(counts, -1);
  if (isInverted && !innermostNodes.has(counts)) {
    const paths = new Int32Array(model.sizeAt.length);
    const weights = new Float64Array(paths.length);
    for (let path = 0; path < paths.length; path++) {
      paths[path] = path;
      weights[path] = counts.before[path + 1] - counts.before[path];
    }
    innermostNodes.set(counts, callerNodes(paths, weights));
  }
  return isInverted ? {...root, children: () => innermostNodes.get(counts) ?? []} : root;
}
