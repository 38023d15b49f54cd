// @ts-check
// The flame graph.

/** @typedef {{made: HTMLElement, row: number, left: number, width: number}} Frame */

const FRAME_HEIGHT = 20;
const LEAST_FRAME_WIDTH = 4;
const LEAST_LABELLED_WIDTH = 28;
const USUAL_FLAME_ROWS = 16;

/** @type {Frame[]} */
let flameFrames = [];

/**
 * The nodes from the root to the zoomed one. A node that has no count under the present choices stays.
 * @type {(root: TreeNode) => TreeNode[]}
 */
function zoomedChain(root) {
  const chain = [root];
  for (const text of state.zoom?.split('.') ?? []) {
    const func = indexIn(text, model.names.length);
    if (func === null) {
      break;
    }
    chain.push(chain[chain.length - 1].children().find(child => child.func === func) ?? {func, count: 0, children: () => [], matching: () => 0});
  }
  return chain;
}

/** @type {(node: TreeNode, zoom: string, whole: number, at: Omit<Frame, 'made'>, pixels: number) => HTMLElement} */
function addFrame(node, zoom, whole, at, pixels) {
  const name = node.func < 0 ? 'all' : model.names[node.func];
  const made = button(`frame ${zoom}`, 'frame', at.width * pixels < LEAST_LABELLED_WIDTH ? '' : name,
                      () => go(node.func < 0 ? {zoom} : {zoom, function: node.func, pc: ''}));
  made.style.cssText = `left: ${100 * at.left}%; width: ${100 * at.width}%; top: ${FRAME_HEIGHT * at.row}px; --hue: ${hue(name)}`;
  made.title = `${name}\n${numberText(node.count)} (${percent(share(node.count, whole))})`;
  made.tabIndex = -1;
  flameFrames.push({made, ...at});
  return made;
}

/** @type {(zoom: string, func: number) => string} */
const zoomInto = (zoom, func) => func < 0 ? '' : zoom ? `${zoom}.${func}` : String(func);

/** @type {() => Promise<void>} */
async function drawFlame() {
  const counts = await chosenCounts();
  const chain = zoomedChain(treeOf(counts, Boolean(state.inverted)));
  const zoomed = chain[chain.length - 1];
  const outer = zoomed.count ? chain.slice(0, -1) : chain.filter(node => node.count);
  const rows = indexIn(state.rows, 1000) || USUAL_FLAME_ROWS;
  const isMatch = matches();
  const pixels = innerWidth;
  let hasDeeper = false;
  flameFrames = [];

  /**
   * Returns how much of the node's count matches the search.
   * @type {(node: TreeNode, zoom: string, row: number, left: number) => number}
   */
  function add(node, zoom, row, left) {
    const made = addFrame(node, zoom, counts.whole, {row, left, width: node.count / zoomed.count}, pixels);
    let [drawn, hidden] = [0, 0];
    for (const child of node.children()) {
      const isWide = child.count / zoomed.count * pixels >= LEAST_FRAME_WIDTH;
      if (isWide && row < outer.length + rows) {
        drawn += add(child, zoomInto(zoom, child.func), row + 1, left);
      } else {
        hasDeeper ||= isWide;
        hidden += isMatch ? child.matching(isMatch) : 0;
      }
      left += child.count / zoomed.count;
    }
    made.classList.add(node.func < 0 ? 'outer' : isMatch?.[node.func] ? 'match' : 'frame', hidden ? 'above-match' : 'frame');
    return isMatch?.[node.func] ? node.count : drawn + hidden;
  }
  const above = outer.reduce((zoom, node, row) => {
    addFrame(node, zoom = zoomInto(zoom, node.func), counts.whole, {row, left: 0, width: 1}, pixels).classList.add('outer');
    return zoom;
  }, '');
  const matching = zoomed.count ? add(zoomed, zoomInto(above, zoomed.func), outer.length, 0) : 0;
  (flameFrames[outer.length] ?? flameFrames[outer.length - 1])?.made.setAttribute('tabindex', '0');

  replaceKeepingFocus(byId('flame'), ...flameFrames.map(frame => frame.made));
  byId('flame').style.height = `${FRAME_HEIGHT * flameFrames.reduce((most, frame) => Math.max(most, frame.row + 1), 0)}px`;
  byId('matches').textContent = !isMatch ? ''
    : matching ? `${percent(matching / zoomed.count)} of what is shown matches.`
    : `${isMatch.includes(1) ? 'Nothing that is shown' : 'No function'} matches “${searchText()}”.`;
  const event = profile.events[chosenEvent()];
  replaceKeepingFocus(byId('flame-note'),
    ...zoomed.count ? [] : [`There are no ${event} ${zoomed.func < 0 ? 'to show' : `in ${model.names[zoomed.func]}`}.`],
    ...hasDeeper ? [button('deeper', '', 'Show deeper calls', () => go({rows: 2 * rows}))] : []);
}

byId('flame').onkeydown = event => {
  const from = flameFrames.find(frame => frame.made === event.target);
  if (!from || event.altKey || !event.key.startsWith('Arrow')) {
    return;
  }
  const middle = from.left + from.width / 2;
  /** @type {(offset: number) => Frame[]} */
  const row = offset => flameFrames.filter(frame => frame.row === from.row + offset);
  /** @type {Record<string, Frame | undefined>} */
  const neighbours = {
    ArrowLeft: row(0).findLast(frame => frame.left < from.left),
    ArrowRight: row(0).find(frame => frame.left > from.left),
    ArrowUp: row(-1).findLast(frame => frame.left <= middle),
    ArrowDown: row(1).filter(frame => Math.abs(frame.left + frame.width / 2 - middle) < from.width / 2).sort((a, b) => b.width - a.width)[0],
  };
  event.preventDefault();
  neighbours[event.key]?.made.focus();
};

addView([...COUNTED, 'search', 'inverted', 'zoom', 'rows'], drawFlame);
