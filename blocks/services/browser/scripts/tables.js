// Reads a `<table>` by its markup: spans filled in, headers joined, layout tables passed over.

import { closest, HEADINGS, isShown, textOf } from "./elements.js";
import { isBoldOverPlain } from "./grid-headings.js";
import { isBareTickBox, namesUnder } from "./grids.js";
import { around, boxOf, numbersBelow } from "./layout.js";
import { asks, filledIn, looksLikeHeader, otherLinesOfTable, textsOf } from "./other-lines.js";
import { unstacked } from "./stacked-rows.js";
import { statesPlace } from "./stated-sizes.js";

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
  const namesGroup = (line, y) =>
    y > 0 &&
    line.cells.length > 2 &&
    !line.row.closest("thead") &&
    filledIn(line).length === 1 &&
    filledIn(line)[0].parentElement === line.row &&
    filledIn(line)[0] === line.cells[0];
  const count = lines.findIndex((line, y) => !isHeaderLine(line) || namesGroup(line, y));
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

// Fields beside their captions, or a bar of filters, may be laid out with heading cells.
function isForm(table) {
  const rows = rowsOf(table);
  const isCaptioned = ({ cells }) => cells.length > 0 && textOf(cells[0]).endsWith(":");
  const isBar = rows.length === 1 || rows.every(isCaptioned);
  return !table.tHead && isBar && rows.filter(asks).length > rows.length / 2;
}

const isIcon = (cell) => Boolean(cell?.querySelector("img, svg, i")) && !cell.textContent.trim();

export function tableFrom(table, before, wanted) {
  const { head, body, isMarked, doubt } = unstacked(headAndBody(table, before), wanted);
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
  const others = otherLinesOfTable(body);
  const isNoRecord = (line) => isBanner(line) || others.has(line) || repeatsHead(line);
  const records = body.filter((line) => !isNoRecord(line));
  // One heading may stand over an icon and the name after it.
  const isIconColumn = (x) =>
    names[x] === names[x + 1] && records.length > 0 && records.every((it) => isIcon(it.cells[x]));
  const counted = closest(table, "[aria-rowcount]");
  return {
    root: table,
    columns: named.map((it, x) => ({
      ...it,
      ...(isIconColumn(x) && { name: "" }),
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
    doubt,
    isMarked,
    isTable: true,
    isHeaded: head.length > 0,
    isLayout: Boolean(isLayout) || (!isMarked && (width < 2 || filled.length < 2)),
    headBottom: head.length ? boxOf(head.at(-1).cells.find(Boolean)).bottom : undefined,
    stated: counted?.getAttribute("aria-rowcount") - head.length - (table.tFoot?.rows.length ?? 0),
  };
}
