// @ts-check
// The chosen function's source and instructions, side by side.

/**
 * An instruction. `call` is the innermost inlined call that it comes from, plus 1, or 0.
 * @typedef {{address: string, text: string, file: number, line: number, call: number, count: number, samples: number}} Site
 */
/** @typedef {{file: number, line: number, sites: Site[], calls: Scope[]}} Line */
/** @typedef {{name: string, lines: Map<string, Line>}} Scope  the function, or a call that is inlined in it */
/**
 * A row of the source: a line, the heading of an inlined call, or a gap.
 * @typedef {{kind: 'line' | 'call' | 'gap', order: number, depth: number, file: number, line: number, text: string,
 *            sites: Site[], count: number, samples: number}} SourceRow
 */

const CODE_ROWS = 20;
const SITE_COLUMNS = 3; // before the counts: file, line and call

/** @type {() => number} */
const chosenSampling = () => indexIn(state.sampling, profile.samplings.length) ?? 0;
/** @type {<Row extends {count: number}>(rows: Row[]) => Row} */
const hottestOf = rows => rows.reduce((best, row) => row.count > best.count ? row : best, rows[0]);

/** @type {(func: number) => Promise<Site[]>} */
async function sitesOf(func) {
  const [event, sampling] = [SITE_COLUMNS + chosenEvent(), SITE_COLUMNS + profile.events.length + chosenSampling()];
  const sites = [];
  for (let site = model.firstSiteOf[func]; site < model.firstSiteOf[func + 1];) {
    const part = Math.floor(site / profile.sitesPerPart);
    const [texts, numbers] = await Promise.all([linesOf(`instructions-${part}`), numbersOf(`sites-${part}`)]);
    for (let i = site % profile.sitesPerPart; i < texts.length && site < model.firstSiteOf[func + 1]; i++, site++) {
      const space = texts[i].indexOf(' ');
      sites.push({address: texts[i].slice(0, space), text: texts[i].slice(space + 1),
                  file: numbers[i], line: numbers[texts.length + i], call: numbers[2 * texts.length + i],
                  count: numbers[event * texts.length + i], samples: numbers[sampling * texts.length + i] ?? 0});
    }
  }
  return sites;
}

/** @type {(sites: Site[]) => Promise<Scope>} */
async function scopeOf(sites) {
  const [names, calls] = sites.some(site => site.call) ? await Promise.all([linesOf('inlinedNames'), numbersOf('inlinedCalls')]) : [[], []];
  /** @type {Map<number, Scope>} */
  const scopes = new Map([[0, {name: '', lines: new Map()}]]);
  /** @type {(call: number, file: number, line: number) => Line} */
  function lineIn(call, file, line) {
    let scope = scopes.get(call);
    if (!scope) {
      scopes.set(call, scope = {name: names[call - 1], lines: new Map()});
      const [outer, callerFile, callerLine] = calls.slice(3 * (call - 1), 3 * call);
      lineIn(outer, callerFile, callerLine).calls.push(scope);
    }
    const found = scope.lines.get(`${file} ${line}`) ?? {file, line, sites: [], calls: []};
    scope.lines.set(`${file} ${line}`, found);
    return found;
  }
  sites.forEach(site => lineIn(site.call, site.file, site.line).sites.push(site));
  return /** @type {Scope} */ (scopes.get(0));
}

/** @type {(scope: Scope) => Line[]} */
const linesWithin = scope => [...scope.lines.values()].flatMap(line => [line, ...line.calls.flatMap(linesWithin)]);

/**
 * The function's own lines come with those around them. An inlined call has only the lines that ran.
 * The first line of a file's part is a note about that file.
 * @type {(func: number, sites: Site[]) => Promise<{rows: SourceRow[], notes: string[]}>}
 */
async function sourceOf(func, sites) {
  const whole = await scopeOf(sites);
  const files = [...new Set(linesWithin(whole).map(line => line.file))].filter(file => file && profile.hasSource);
  const texts = new Map(await Promise.all(files.map(async file => /** @type {const} */ ([file, await linesOf(`source-${file}`)]))));
  /** @type {SourceRow[]} */
  const rows = [];
  /** @type {(kind: SourceRow['kind'], depth: number, file: number, line: number, own: Site[], text?: string) => void} */
  function add(kind, depth, file, line, own, text = line ? texts.get(file)?.[line] ?? '' : '') {
    rows.push({kind, order: rows.length, depth, file, line, text, sites: own,
               count: own.reduce((sum, site) => sum + site.count, 0), samples: own.reduce((sum, site) => sum + site.samples, 0)});
  }
  /** @type {(scope: Scope, depth: number) => void} */
  function addScope(scope, depth) {
    /** @type {(line: Line) => number} */
    const rank = line => !line.line ? Infinity : line.file === model.fileOf[func] ? 0 : line.file;
    const lines = [...scope.lines.values()].sort((a, b) => rank(a) - rank(b) || a.line - b.line);
    lines.forEach(({file, line, sites: own, calls}, i) => {
      const length = depth || !line ? 0 : texts.get(file)?.length ?? 0;
      const [before, after] = [lines[i - 1], lines[i + 1]].map(other => other?.file === file && other.line ? other.line : null);
      const first = Math.max(line - profile.contextLines, before === null ? 1 : before + profile.contextLines + 1);
      if (length > 1 && i > 0 && (before === null || first > before + profile.contextLines + 1)) {
        add('gap', depth, file, 0, [], `⋯ ${baseName(model.files[file - 1])}`);
      }
      for (let other = first; other < Math.min(line, length); other++) {
        add('line', depth, file, other, []);
      }
      add('line', depth, file, line, own);
      for (const call of calls) {
        const inner = linesWithin(call);
        add('call', depth + 1, file, line, inner.flatMap(each => each.sites), `${call.name}, inlined from ${placeText(inner[0].file, 0)}`);
        addScope(call, depth + 1);
      }
      for (let other = line + 1; other < Math.min(line + profile.contextLines + 1, after ?? length, length); other++) {
        add('line', depth, file, other, []);
      }
    });
  }
  addScope(whole, 0);
  return {rows, notes: [...texts.values()].map(lines => lines[0]).filter(Boolean).slice(0, 2)};
}

/** @type {(key: string) => Promise<{sites: Site[], rows: SourceRow[], notes: string[]}>} */
const codeFor = cached(1, async key => {
  const func = parseInt(key);
  const sites = await sitesOf(func);
  return {sites, ...await sourceOf(func, sites)};
});

/** @type {(whole: number) => Column<{count: number, samples: number, kind?: string, sites?: Site[]}>[]} */
function countColumns(whole) {
  /** @type {(row: {kind?: string, sites?: Site[]}, text: string) => string} */
  const shown = (row, text) => row.sites?.length === 0 ? '' : row.kind === 'call' ? `(${text})` : text;
  /** @type {ReturnType<typeof countColumns>} */
  const columns = [
    {title: 'Count', style: 'number', key: row => row.count, show: row => shown(row, numberText(row.count))},
    {title: 'Share', style: 'share', key: row => share(row.count, whole), show: row => shown(row, percent(share(row.count, whole)))},
    {title: 'Samples', style: 'short sampled', key: row => row.samples, show: row => row.samples ? shown(row, numberText(row.samples)) : ''},
  ];
  return columns.slice(0, profile.samplings.length ? 3 : 2);
}

/** @type {(func: number, rows: SourceRow[], chosen: SourceRow, whole: number) => void} */
function drawSource(func, rows, chosen, whole) {
  const isInOrder = [undefined, 'Line'].includes(state['sort-source']);
  /** @type {(row: SourceRow) => string} */
  function textOf(row) {
    const text = row.depth || !isInOrder ? row.text.trim() : row.text;
    const place = row.kind === 'line' && (!text || (!isInOrder && row.file !== model.fileOf[func])) ? placeText(row.file, row.line) : '';
    return row.kind === 'line' && !row.line ? '(code that the compiler gives no line)'
      : (isInOrder ? '│ '.repeat(row.depth) : '') + [row.sites.length || !profile.hasSource ? place : '', text].filter(Boolean).join('  ');
  }
  drawTable(byId('source'), {
    columns: [
      ...countColumns(whole),
      {title: 'Line', style: 'line faint', key: row => row.order, show: row => row.kind === 'line' && row.line ? String(row.line) : ''},
      {title: 'Source', style: 'code', key: row => placeKey(row.file, row.line),
       show: row => row.sites.length ? button(`line ${row.order}`, '', textOf(row), () => go({function: func, pc: hottestOf(row.sites).address})) : textOf(row)},
    ],
    rows: isInOrder ? rows : rows.filter(row => row.kind === 'line' && row.sites.length),
    order: 'Line', height: CODE_ROWS, subject: func, wanted: chosen, empty: '',
    decorate(row, made) {
      made.className = row === chosen ? 'chosen' : row.kind !== 'line' ? 'faint inlined' : row.sites.length ? '' : 'faint';
    },
  });
}

/** @type {() => Promise<void>} */
async function drawCode() {
  const counts = await chosenCounts();
  const func = chosenFunction(counts);
  if (func === null) {
    return;
  }
  const {sites, rows, notes} = await codeFor(`${func} ${chosenEvent()} ${chosenSampling()}`);
  const whole = sites.reduce((sum, site) => sum + site.count, 0);
  const hasLines = sites.some(site => site.line);
  const lines = rows.filter(row => row.kind === 'line' && row.sites.length);
  const site = sites.find(each => each.address === state.pc) ?? hottestOf(hottestOf(lines.filter(row => row.line))?.sites ?? sites);
  const line = lines.find(row => row.sites.includes(site));
  const isOfLine = new Set(hasLines ? line?.sites : [site]);

  byId('source').hidden = !hasLines;
  byId('listing').style.setProperty('--address-digits', String(Math.max(site?.address.length ?? 0, 6)));
  byId('code-note').textContent = [
    sites.length && !hasLines ? 'This code has no line numbers. Build it with -g, or install its debug symbols, to see its source.' : '',
    hasLines && !profile.hasSource ? 'The source text was left out of this report.' : '',
    whole !== counts.self[func] ? 'The counts of lines and instructions are those of the whole run, whatever the filters.' : '',
    ...notes,
  ].filter(Boolean).join(' ');
  if (line && hasLines) {
    drawSource(func, rows, line, whole);
  }
  drawTable(byId('listing'), {
    columns: [
      ...countColumns(whole),
      {title: 'PC', style: 'address code faint optional', key: row => row.address.padStart(16), show: row => row.address},
      {title: 'Instruction', style: 'code', key: row => row.text,
       show: row => button(`site ${row.address}`, '', row.text || row.address, () => go({function: func, pc: row.address}))},
    ],
    rows: sites, order: 'PC', height: CODE_ROWS, subject: func, wanted: site, empty: 'This function has no code.',
    decorate(row, made) {
      made.className = isOfLine.has(row) ? 'chosen' : '';
      made.ariaCurrent = row === site ? 'true' : null;
    },
  });
}

addView([...COUNTED, 'function', 'pc', 'sampling', 'sort-source', 'sort-listing'], drawCode);
