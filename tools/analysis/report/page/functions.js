// @ts-check
// The table of functions, and the chosen function's callers and callees.

/** @type {(func: number, changes?: Record<string, string | number>) => Promise<void>} */
async function openFunction(func, changes = {}) {
  await go({function: func, pc: '', ...changes});
  jumpTo(/** @type {HTMLElement} */ (byId('function').firstElementChild), 'function');
}

/** @type {(func: number, changes?: Record<string, string | number>) => HTMLElement} */
const nameButton = (func, changes) => button(`function ${func}`, '', model.names[func], () => openFunction(func, changes));

/** @type {(func: number) => string} */
const libraryOf = func => baseName(profile.objects[model.objectOf[func] - 1] ?? '');

/**
 * By default it is the hottest one that has code.
 * @type {(counts: Counts) => ?number}
 */
function chosenFunction(counts) {
  let hottest = null;
  for (let func = 0; func < model.names.length; func++) {
    if (model.firstSiteOf[func + 1] > model.firstSiteOf[func] && (hottest === null || counts.self[func] > counts.self[hottest])) {
      hottest = func;
    }
  }
  return indexIn(state.function, model.names.length) ?? hottest;
}

/** @type {() => Promise<void>} */
async function drawFunctions() {
  const counts = await chosenCounts();
  const isMatch = matches();
  /** @type {Column<number>[]} */
  const columns = [
    {title: 'Function', style: 'code', key: func => model.names[func], show: nameButton},
    {title: 'Library', style: 'place faint optional', key: libraryOf},
    {title: 'Source', style: 'place faint optional', key: func => placeKey(model.fileOf[func], model.lineOf[func]),
     show: func => placeText(model.fileOf[func], model.lineOf[func])},
    {title: 'Self', style: 'number', key: func => counts.self[func]},
    {title: 'Self %', style: 'share', key: func => share(counts.self[func], counts.whole)},
    {title: 'Total', style: 'number optional', key: func => counts.total[func]},
    {title: 'Total %', style: 'share', key: func => share(counts.total[func], counts.whole)},
  ];
  drawTable(byId('functions'), {
    columns: columns.filter(column => column.title !== 'Library' || profile.objects.length > 1),
    rows: model.names.map((_, func) => func).filter(func => (isMatch?.[func] ?? true) && (counts.total[func] || !counts.isFiltered)),
    order: '-Self', height: 12, subject: {},
    empty: isMatch ? `No function matches “${searchText()}”.` : 'No function has a count under these filters.',
  });
}

/**
 * What a function's callers and callees have counted through their calls. Where a chain has the same
 * call several times, the outermost has the count.
 * @type {(counts: Counts, func: number) => Map<number, {count: number, end: number}>[]}
 */
function callsOf(counts, func) {
  const {functionAt, sizeAt} = model;
  const [callers, callees] = [new Map(), new Map()];
  /** @type {[calls: typeof callers, other: number, path: number][]} */
  const found = [];
  for (let path = functionAt.indexOf(func); path >= 0; path = functionAt.indexOf(func, path + 1)) {
    if (parents()[path] >= 0) {
      found.push([callers, functionAt[parents()[path]], path]);
    }
    for (let callee = path + 1; callee < path + sizeAt[path]; callee += sizeAt[callee]) {
      found.push([callees, functionAt[callee], callee]);
    }
  }
  for (const [calls, other, path] of found.sort((a, b) => a[2] - b[2])) {
    const call = calls.get(other) ?? {count: 0, end: 0};
    if (path >= call.end && totalAt(counts, path)) {
      calls.set(other, {count: call.count + totalAt(counts, path), end: path + sizeAt[path]});
    }
  }
  return [callers, callees];
}

/** @type {() => Promise<void>} */
async function drawCalls() {
  const counts = await chosenCounts();
  const func = chosenFunction(counts);
  byId('function').hidden = func === null;
  if (func === null) {
    return;
  }
  byId('function-name').textContent = model.names[func];
  byId('function-facts').textContent = [
    profile.objects.length > 1 ? libraryOf(func) : '', placeText(model.fileOf[func], model.lineOf[func]),
    `${numberText(counts.self[func])} ${profile.events[chosenEvent()]}, and ${numberText(counts.total[func])} with its callees`,
  ].filter(Boolean).join(' · ');
  callsOf(counts, func).forEach((calls, i) => drawTable(byId(i ? 'callees' : 'callers'), {
    columns: [
      {title: i ? 'Callee' : 'Caller', style: 'code', key: ([other]) => model.names[other], show: ([other]) => nameButton(other)},
      {title: 'Count', style: 'number', key: ([, call]) => call.count},
      {title: 'Share', style: 'share', key: ([, call]) => share(call.count, counts.total[func])},
    ],
    rows: [...calls], order: '-Count', height: 5, subject: func, empty: 'None has a count.',
  }));
}

addView([...COUNTED, 'search', 'sort-functions'], drawFunctions);
addView([...COUNTED, 'function', 'sort-callers', 'sort-callees'], drawCalls);
