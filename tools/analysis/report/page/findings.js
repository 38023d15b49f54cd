// @ts-check
// What the verifier and lint have found, each with links to its instruction and its moment.

/** @type {(site: NonNullable<Finding['site']>) => Promise<void>} */
async function showInstruction([func, address]) {
  await go({function: func, pc: address});
  await redraw(drawCode); // the listing may have been scrolled away from it
  jumpTo(/** @type {HTMLElement} */ (byId('listing').querySelector('[aria-current] button')), 'function');
}

/** @type {(index: number, moment: NonNullable<Finding['moment']>) => Promise<void>} */
async function showMoment(index, [from, to]) {
  await go({finding: index, ...rangeAround(from - 250, to + 250)});
  jumpTo(lanes[0].canvas, 'timeline');
}

byId('findings').hidden = profile.findings.length === 0;
byId('finding-list').append(...['failure', 'warning', 'note'].flatMap(wanted => profile.findings.flatMap(({text, kind, site, moment: when}, index) =>
  kind !== wanted ? [] : [element('li', kind, element('pre', '', text),
                                  ...site ? [button('', '', 'Show the instruction', () => showInstruction(site))] : [],
                                  ...when ? [button('', '', 'Show the moment', () => showMoment(index, when))] : [])])));
