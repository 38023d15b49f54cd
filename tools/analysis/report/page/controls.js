// @ts-check
// The menus, the search box and the total.

const MOST_LISTED_PIDS = 300;

/** @type {(id: string) => HTMLInputElement} */
const controlOf = id => /** @type {HTMLInputElement} */ (byId(id));

/**
 * A menu that offers no choice is hidden.
 * @type {(id: string, choices: string[][], least: number) => void}
 */
function fillMenu(id, choices, least) {
  const menu = /** @type {HTMLSelectElement} */ (byId(id));
  menu.append(...choices.map(([value, label]) => new Option(label ?? value, value)));
  /** @type {HTMLElement} */ (menu.parentElement).hidden = choices.length < least;
  menu.onchange = () => go({[id]: menu.value});
  addView([id], () => void (menu.selectedIndex = Math.max(choices.findIndex(([value]) => value === state[id]), 0)));
}

/**
 * A program that ran in several processes can be chosen as a whole.
 * @type {() => string[][]}
 */
function processChoices() {
  /** @type {Map<string, Set<number>>} */
  const pidsByName = new Map();
  /** @type {Map<number, string>} */
  const nameByPid = new Map();
  for (const [, pid, name] of profile.contexts) {
    if (name !== null) {
      pidsByName.set(name, (pidsByName.get(name) ?? new Set()).add(pid));
      nameByPid.set(pid, name);
    }
  }
  const listsPids = nameByPid.size <= MOST_LISTED_PIDS;
  return [
    ...[...pidsByName].filter(([, pids]) => pids.size > 1 || !listsPids).map(([name, pids]) => [`all ${name}`, `${name} (all ${pids.size})`]),
    ...listsPids ? [...nameByPid].map(([pid, name]) => [String(pid), `${name} (pid ${pid})`]) : [],
  ].sort((a, b) => a[1] < b[1] ? -1 : 1);
}

const ALL = ['', 'all'];
fillMenu('event', profile.events.map(name => [name]), 1);
fillMenu('process', [ALL, ...processChoices()], 3);
fillMenu('library', [ALL, ...[...new Set(profile.objects)].map(path => [path, baseName(path)]).sort((a, b) => a[1] < b[1] ? -1 : 1)], 3);
fillMenu('cpu', [ALL, ...[...new Set(profile.contexts.map(([cpu]) => cpu))].sort((a, b) => a - b).map(cpu => [String(cpu)])], 3);
fillMenu('level', [ALL, ...profile.levels.flatMap(name => name === null ? [] : [[name]])], 3);
fillMenu('sampling', profile.samplings.map((sampling, index) => [String(index), sampling.name]), 1);

controlOf('search').oninput = () => go({search: controlOf('search').value}, 'typing');
controlOf('inverted').onchange = () => go({inverted: controlOf('inverted').checked ? 1 : '', zoom: ''});
addView(['search', 'inverted'], () => {
  const {search = '', inverted} = stateInAddress(); // which is ahead of `state` while the user types
  if (controlOf('search').value !== search) {
    controlOf('search').value = search;
  }
  controlOf('inverted').checked = Boolean(inverted);
});
addView(COUNTED, async () => {
  const {whole, isFiltered} = await chosenCounts();
  const all = profile.totals[chosenEvent()];
  byId('total').textContent = isFiltered ? `${numberText(whole)} of ${numberText(all)} (${percent(share(whole, all))})` : `${numberText(whole)} in all`;
});

document.title = byId('title').textContent = profile.title;
document.body.style.setProperty('--digits', String(Math.max(numberText(Math.max(...profile.totals)).length, 6)));
addEventListener('resize', () => redraw(drawFlame, drawTimeline));
draw().then(() => performance.mark('drawn'));
