// Reads a `<table>` by its markup: spans filled in, headers joined, layout tables passed over.

import { closest, HEADINGS, isShown, textOf } from "./elements.js";
import { isBareTickBox, isBoldOverPlain, namesUnder } from "./grids.js";
import { around, boxOf, numbersBelow } from "./layout.js";
import { turnsPages } from "./pagers.js";
import { statesPlace } from "./stated-sizes.js";

const ENTRIES = "select, textarea, input:is([type=text], [type=search], :not([type]))";
const FILTERING = /filt[er]|search|such|recherche|busca|cerca|zoek/i;
const SELECTS_ALL = /^((select|check|mark) all|alle (auswählen|markieren))\b/i;
const SORTING = /^(sort|tri\b|orden|ordina)/i;

const isPlaced = (row) => getComputedStyle(row).position === "absolute";

function rowsOf(table) {
  const rows = [...table.rows].filter((row) => isShown(row) && !row.parentElement.matches("tfoot"));
  // A script that uses its rows again as they scroll leaves them in any order.
  const placed = new Set(rows.slice(0, 5).some(isPlaced) ? rows.filter(isPlaced) : []);
  const inOrder = [...placed].sort((a, b) => boxOf(a).top - boxOf(b).top);
  return rows.map((row) => (placed.has(row) ? inOrder.shift() : row));
}

// A script may put links into a row in place of cells.
function isCell(child) {
  const { display } = getComputedStyle(child);
  return child.matches("td, th") ? display !== "none" : display === "table-cell";
}

function gridOf(rows) {
  const grid = rows.map(() => []);
  rows.forEach((row, y) => {
    let x = 0;
    for (const cell of [...row.children].filter(isCell)) {
      const { rowSpan = 1, colSpan = 1 } = cell;
      while (grid[y][x]) x++;
      for (const line of grid.slice(y, y + (rowSpan || rows.length)))
        for (let step = 0; step < colSpan; step++) line[x + step] = cell;
      x += colSpan;
    }
  });
  // A span like 100 only means "the rest": a column is there only if some cell starts in it.
  const starts = new Set(
    grid.flatMap((cells) => cells.map((cell, x) => (cell === cells[x - 1] ? 0 : x))),
  );
  return grid
    .map((cells, y) => ({ cells: [...cells].filter((_, x) => starts.has(x)), row: rows[y] }))
    .filter(({ cells }) => cells.length);
}

const isBanner = ({ cells }) => cells.length > 1 && new Set(cells).size === 1;
const isHeaderLine = ({ cells }) =>
  cells.some((cell) => cell?.matches("th, thead td, [role=columnheader]")) &&
  cells.every(
    (cell) =>
      !cell || cell.matches("th:not([scope=row]), thead td, [role=columnheader]") || !textOf(cell),
  );
const filledIn = ({ cells }) => [...new Set(cells)].filter((cell) => cell && textOf(cell));
const textsOf = ({ cells }) => cells.map((cell) => (cell ? textOf(cell) : ""));

function looksLikeHeader(line) {
  const texts = textsOf(line).filter(Boolean);
  return (
    texts.length > line.cells.length / 2 &&
    new Set(texts).size === texts.length &&
    !texts.some((text) => /\d|:$/.test(text))
  );
}

// A title, a tool bar or a pager may stand in the table, above its headings.
function withoutTitles(lines) {
  const isBar = (line) => statesPlace(textOf(line.row)) || /^showing \d/i.test(textOf(line.row));
  const isTitle = (line) =>
    isBar(line) ||
    (!isHeaderLine(line) && filledIn(line).length < 3 && !/\d/.test(textOf(line.row)));
  const start = lines.findIndex((line) => !isTitle(line));
  const isHeaded =
    start > 0 && start < 3 && isHeaderLine(lines[start]) && looksLikeHeader(lines[start]);
  return isHeaded ? lines.slice(start) : lines;
}

// `before` is the table before it, which may hold its header and nothing else.
function headAndBody(table, before) {
  const whole = gridOf(rowsOf(table));
  const lines = withoutTitles(whole.filter((line) => !isBanner(line)));
  const count = lines.findIndex((line) => !isHeaderLine(line));
  const head = lines.slice(0, count < 0 ? lines.length : count);
  const body = whole.slice(head.length ? whole.indexOf(head.at(-1)) + 1 : 0);
  if (head.length) return { head, body, isMarked: true };
  const above = before && headAndBody(before);
  if (
    above?.isMarked &&
    !above.body.length &&
    above.head[0].cells.length === lines[0]?.cells.length
  )
    return { head: above.head, body, isMarked: true };
  const isNamed =
    lines.length > 1 &&
    (looksLikeHeader(lines[0]) || isBoldOverPlain(lines[0].cells, lines[1].cells)) &&
    !lines[1].cells[0]?.matches("th");
  return isNamed
    ? { head: [lines[0]], body: body.filter((line) => line !== lines[0]), isMarked: false }
    : { head, body, isMarked: false };
}

// Each record may take several lines, in a `<tbody>` of its own, under as many lines of headings.
function unstacked({ head, body, isMarked }) {
  const records = [...Map.groupBy(body, (line) => line.row.parentElement).values()];
  const headings = head.flatMap((line) => line.cells);
  const isStacked =
    head.length > 1 &&
    new Set(headings).size === headings.length &&
    head.every(looksLikeHeader) &&
    records.every((lines) => lines.length === head.length) &&
    (records.length > 1 || head[0].row.parentElement.matches("tbody:not(:only-of-type)"));
  if (!isStacked) return { head, body, isMarked };
  const joined = (lines) => ({
    ...lines[0],
    cells: lines.flatMap((line, y) => head[y].cells.map((_, x) => line.cells[x])),
    rows: lines.map((line) => line.row),
  });
  return { head: [joined(head)], body: records.map(joined), isMarked };
}

const asks = (row) => [...row.querySelectorAll(ENTRIES)].some(isShown);

// Filters or sort arrows under the headings, with at most a caption before them.
function isTools({ cells, row }, later) {
  const [caption, ...rest] = cells.filter(Boolean);
  const entries = [...row.querySelectorAll(ENTRIES)];
  if (rest.some((cell) => textOf(cell)) || /\d/.test(textOf(caption))) return false;
  if (!asks(row)) return rest.length > 2 && SORTING.test(textOf(caption));
  const names = entries.map((it) => `${it.name} ${it.placeholder ?? ""}`);
  const isBlank = entries.every((it) => it.selectedIndex === 0 || !it.value);
  const looksSo = isBlank && !textOf(caption) && later.length > 0;
  const saysSo = FILTERING.test(textOf(caption)) || names.every((it) => FILTERING.test(it));
  return (looksSo || saysSo) && !later.some((line) => asks(line.row));
}

function toolsAtop(body) {
  const count = body.findIndex((line, y) => !isTools(line, body.slice(y + 1)));
  return count < 0 ? body : body.slice(0, count);
}

// A last line for adding a record, or for what to do with the ticked ones.
function isForActing(line, body) {
  if (line !== body.at(-1) || body.length < 2 || !asks(line.row)) return false;
  const others = body.slice(0, -1);
  if (others.some(({ row }) => asks(row))) return false;
  const words = textOf(line.row, false, (part) => part.matches("button, a"));
  const isSpanned = others.every(({ cells }) => new Set(cells).size > new Set(line.cells).size);
  const isBlank = [...line.row.querySelectorAll(ENTRIES)].every(
    (it) => it.selectedIndex === 0 || !it.value,
  );
  return isBlank && (!words || (isSpanned && !/\d/.test(words)));
}

// "Select all", and a wide button for the ticked rows, above them or below.
function isForSelecting(line, body) {
  const isAtEdge = line === body[0] || line === body.at(-1);
  const isSpanned = () => body.some(({ cells }) => new Set(cells).size > new Set(line.cells).size);
  if (!isAtEdge || !line.row.querySelector("[type=checkbox]") || !isSpanned()) return false;
  return SELECTS_ALL.test(textOf(line.row, false, (part) => part.matches("button")));
}

const isPager = (line, body) =>
  (line === body[0] || line === body.at(-1)) &&
  (onlyTurnsPages(line.row) ||
    (line.cells.some((cell) => cell?.colSpan > 1) &&
      body.some(({ cells }) => new Set(cells).size > new Set(line.cells).size) &&
      statesPlace(textOf(line.row))));

function onlyTurnsPages(row) {
  const isTurner = (it) => it.matches("a, button") && turnsPages(it);
  return (
    [...row.querySelectorAll("a, button")].some(isTurner) &&
    !/[\p{L}\p{N}]/u.test(textOf(row, false, isTurner).replace(/prev(ious)?|next/gi, ""))
  );
}

// More about the record above, set in under it.
function isRemark({ cells }) {
  const filled = filledIn({ cells });
  return (
    filled.length === 1 &&
    filled[0] !== cells[0] &&
    filled[0].colSpan > Math.max(1, cells.length / 2)
  );
}

// Fields beside their captions, or a bar of filters, may be laid out with heading cells.
function isForm(table) {
  const rows = rowsOf(table);
  const isCaptioned = ({ cells }) => cells.length > 0 && textOf(cells[0]).endsWith(":");
  const isBar = rows.length === 1 || rows.every(isCaptioned);
  return !table.tHead && isBar && rows.filter(asks).length > rows.length / 2;
}

export function tableFrom(table, before) {
  const { head, body, isMarked } = unstacked(headAndBody(table, before));
  const filled = [...head, ...body.filter((line) => !isBanner(line))];
  const width = filled.reduce((most, line) => Math.max(most, line.cells.length), 0);
  const isLayout =
    table.matches("[role=presentation], [role=none]") ||
    (table.contains(head[0]?.row ?? table) && isForm(table)) ||
    (!isMarked &&
      table.querySelector(`table, ${HEADINGS.replace("caption, ", "")}, [type=password]`));
  const headings = head.map((line) => textsOf(line).join());
  const repeatsHead = (line) =>
    (isHeaderLine(line) || width > 1) && headings.includes(textsOf(line).join());
  const headingsAt = (x) => [...new Set(head.map((line) => line.cells[x]))].filter(Boolean);
  const named = numbersBelow(width).map((x) => namesUnder(headingsAt(x)));
  const names = named.map((it) => it.name);
  const keyAt = (x) => `${names[x]} ${names.slice(0, x).filter((it) => it === names[x]).length}`;
  const keys = names.map((_, x) => keyAt(x));
  const tools = toolsAtop(body);
  const isNoRecord = (line) =>
    isBanner(line) ||
    isRemark(line) ||
    repeatsHead(line) ||
    tools.includes(line) ||
    isPager(line, body) ||
    isForSelecting(line, body) ||
    isForActing(line, body);
  const counted = closest(table, "[aria-rowcount]");
  return {
    root: table,
    columns: named.map((it, x) => ({
      ...it,
      key: keys[x],
      selectsRows: isBareTickBox(head[0]?.cells[x]),
    })),
    lines: body.map((line) => ({
      cells: new Map(line.cells.map((cell, x) => [keys[x], cell])),
      index: Number(line.row.getAttribute("aria-rowindex") ?? Number.NaN),
      box: around((line.rows ?? [line.row]).map(boxOf)),
      elements: line.rows ?? [line.row],
      isBanner: isNoRecord(line),
    })),
    isMarked,
    isTable: true,
    isHeaded: head.length > 0,
    isLayout: Boolean(isLayout) || (!isMarked && (width < 2 || filled.length < 2)),
    headBottom: head.length ? boxOf(head.at(-1).cells.find(Boolean)).bottom : undefined,
    stated: counted?.getAttribute("aria-rowcount") - head.length - (table.tFoot?.rows.length ?? 0),
  };
}
