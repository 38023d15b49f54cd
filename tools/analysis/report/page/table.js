// @ts-check
// A table that sorts and scrolls. Only the rows near the visible ones exist, so size does not slow it.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} style  number, share and short are numeric; optional is not on a small screen
 * @property {(row: Row) => number | string} key  what it sorts by
 * @property {(row: Row) => string | Node} [show]  if not the key
 */
/**
 * @template Row
 * @typedef {object} Table
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows
 * @property {string} order  by default: a column's title, after "-" if it descends
 * @property {number} height  in rows
 * @property {string} empty  what stands in place of no rows
 * @property {unknown} [subject]  while this stays the same, so does the scrolling
 * @property {Row} [wanted]  the row to bring into view
 * @property {(row: Row, made: HTMLElement) => void} [decorate]
 */

const ROW_HEIGHT = 22;
const SPARE_ROWS = 6;
/** @type {WeakMap<HTMLElement, {order: string, subject: unknown, top: number}>} */
const scrollings = new WeakMap();

/** @type {<Row>(place: HTMLElement, table: Table<Row>) => string} */
function orderOf(place, table) {
  const order = state[`sort-${place.id}`] ?? '';
  return table.columns.some(column => column.title === order.replace(/^-/, '')) ? order : table.order;
}

/** @type {<Row>(table: Table<Row>, order: string) => Row[]} */
function sortedRows(table, order) {
  const direction = order.startsWith('-') ? -1 : 1;
  const keys = table.rows.map(table.columns.filter(column => column.title === order.replace(/^-/, ''))[0].key);
  return keys.map((_, i) => i).sort((a, b) => keys[a] < keys[b] ? -direction : keys[a] > keys[b] ? direction : 0).map(i => table.rows[i]);
}

/** @type {<Row>(place: HTMLElement, column: Column<Row>, order: string) => HTMLElement} */
function headingFor(place, column, order) {
  const [up, down] = [column.title, `-${column.title}`];
  const next = order === up ? down : order === down ? up : /number|share|short|bars/.test(column.style) ? down : up;
  const made = element('th', column.style.replace('code', ''), button(`sort ${column.title}`, '', column.title, () => go({[`sort-${place.id}`]: next})));
  made.ariaSort = order === up ? 'ascending' : order === down ? 'descending' : null;
  return made;
}

/** @type {<Row>(column: Column<Row>, row: Row) => HTMLElement} */
function cellFor(column, row) {
  const key = column.key(row);
  const isShare = column.style.includes('share');
  const made = element('td', column.style, column.show?.(row) ?? (typeof key === 'string' ? key : isShare ? percent(key) : numberText(key)));
  if (isShare) {
    made.style.setProperty('--share', percent(Math.max(Number(key), 0)));
  } else if (/code|place/.test(column.style)) {
    made.title = made.textContent ?? '';
  }
  return made;
}

/** @type {<Row>(place: HTMLElement, table: Table<Row>) => void} */
function drawTable(place, table) {
  const order = orderOf(place, table);
  const rows = sortedRows(table, order);
  const last = scrollings.get(place);
  const scrolling = {order, subject: table.subject, top: last?.order === order && last.subject === table.subject ? last.top : 0};
  const wanted = table.wanted === undefined || (last && last.order !== order) ? -1 : rows.indexOf(table.wanted);
  if (wanted >= 0 && (wanted * ROW_HEIGHT < scrolling.top || (wanted + 1 - table.height) * ROW_HEIGHT > scrolling.top)) {
    scrolling.top = (wanted - Math.floor(table.height / 2)) * ROW_HEIGHT;
  }
  scrolling.top = Math.max(Math.min(scrolling.top, (rows.length - table.height) * ROW_HEIGHT), 0);
  scrollings.set(place, scrolling);

  let drawnFirst = -1;
  /** @type {() => void} */
  function drawRows() {
    const first = Math.max(Math.floor(scrolling.top / ROW_HEIGHT / SPARE_ROWS) - 1, 0) * SPARE_ROWS;
    if (first === drawnFirst) {
      return;
    }
    drawnFirst = first;
    const body = rows.slice(first, first + table.height + 3 * SPARE_ROWS).map((row, i) => {
      const made = element('tr', '', ...table.columns.map(column => cellFor(column, row)));
      made.ariaRowIndex = String(first + i + 2);
      table.decorate?.(row, made);
      return made;
    });
    /** @type {(count: number) => HTMLElement[]} */
    const gap = count => count > 0 ? [Object.assign(element('tr', ''), {ariaHidden: 'true', style: `height: ${count * ROW_HEIGHT}px`})] : [];
    const made = element('table', '', element('thead', '', element('tr', '', ...table.columns.map(column => headingFor(place, column, order)))),
                         element('tbody', '', ...gap(first), ...body, ...gap(rows.length - first - body.length)));
    made.ariaRowCount = String(rows.length + 1);
    replaceKeepingFocus(place, made, element('p', 'note', rows.length ? '' : table.empty));
  }
  place.style.maxHeight = `${(table.height + 1.7) * ROW_HEIGHT}px`; // with room for a scroll bar
  place.onscroll = () => {
    scrolling.top = place.scrollTop;
    drawRows();
  };
  drawRows();
  if (scrolling.top !== (last?.top ?? 0)) {
    place.scrollTop = scrolling.top;
  }
}
