// Reads tables as a person does: spans filled in, headers joined, layout tables passed over.

import {
  all,
  attribute,
  CELLS,
  closest,
  everything,
  FIELDS,
  HEADINGS,
  isInside,
  isShown,
  nameOf,
  roleOf,
  TABLES,
  textOf,
  tidy,
} from "./elements.js";
import { readValue } from "./find.js";

function rowsOf(table) {
  const rows = table.rows
    ? [...table.rows]
    : everything(table).filter(
        (it) => it.matches("tr, [role=row]") && closest(it, TABLES) === table,
      );
  return rows.filter(
    (row) => isShown(row) && !closest(row, "tfoot")?.parentElement?.isSameNode(table),
  );
}

function gridOf(rows) {
  const grid = rows.map(() => []);
  rows.forEach((row, y) => {
    const cells = row.cells
      ? [...row.cells]
      : everything(row).filter((it) => it.matches(CELLS) && closest(it, "[role=row]") === row);
    let x = 0;
    for (const cell of cells.filter((it) => getComputedStyle(it).display !== "none")) {
      while (grid[y][x]) x++;
      const across = cell.colSpan ?? (Number(cell.getAttribute("aria-colspan")) || 1);
      const down =
        (cell.rowSpan ?? (Number(cell.getAttribute("aria-rowspan")) || 1)) || rows.length;
      for (const line of grid.slice(y, y + down))
        for (let step = 0; step < across; step++) line[x + step] = cell;
      x += across;
    }
  });
  return grid.filter((line) => line.length).map((line) => Array.from(line));
}

const isBanner = (line) => line.length > 1 && new Set(line).size === 1;
const isHeaderLine = (line) =>
  line.some((cell) => cell?.matches("th, thead td, [role=columnheader]")) &&
  line.every(
    (cell) =>
      !cell || cell.matches("th:not([scope=row]), thead td, [role=columnheader]") || !textOf(cell),
  );

function looksLikeHeader(line) {
  const texts = line.map((cell) => (cell ? textOf(cell) : "")).filter(Boolean);
  return (
    texts.length > line.length / 2 &&
    new Set(texts).size === texts.length &&
    !texts.some((text) => /\d|:$/.test(text))
  );
}

export function layoutOf(table) {
  const whole = gridOf(rowsOf(table));
  const lines = whole.filter((line) => !isBanner(line));
  const count = lines.findIndex((line) => !isHeaderLine(line));
  const head = lines.slice(0, count < 0 ? lines.length : count);
  const isLoading =
    table.matches("[aria-busy=true]") ||
    whole.some(
      (line) => new Set(line).size === 1 && /^(loading|please wait)/i.test(textOf(line[0])),
    );
  return { table, head, body: lines.slice(head.length), isLoading };
}

// Grids that scroll keep their header in a table of its own, just before the body's.
function withHeader(layout, before) {
  const width = layout.body[0]?.length;
  if (layout.head.length) return { ...layout, marked: true };
  if (before?.head[0]?.length === width && width && !before.body.length)
    return { ...layout, head: before.head, marked: true };
  const named =
    layout.body.length > 1 && looksLikeHeader(layout.body[0]) && !layout.body[1][0]?.matches("th");
  return named ? { ...layout, head: layout.body.slice(0, 1), body: layout.body.slice(1) } : layout;
}

function worth({ table, head, body, marked }) {
  const width = (head[0] ?? body[0] ?? []).length;
  const isLayout =
    table.matches("[role=presentation], [role=none]") ||
    (!marked &&
      table.querySelector(`table, ${HEADINGS.replace("caption, ", "")}, [type=password]`));
  if (isLayout || (!marked && (width < 2 || body.length < 2 - head.length))) return 0;
  const filled = body.flat().filter((cell) => cell?.textContent.trim()).length;
  const isAside = closest(table, "nav, aside, footer, header");
  return (filled + width) * (marked ? 20 : 1) * (isAside ? 0.05 : 1);
}

function headersOf(head, width) {
  const taken = new Set();
  return Array.from({ length: width }, (_, x) => {
    const parts = [...new Set(head.map((line) => line[x]))].filter(Boolean);
    const text = tidy(
      parts
        .map((cell) => textOf(cell) || attribute(cell, "aria-label"))
        .join(" ")
        .replace(/[▲▼△▽▴▾↑↓⇅↕]/g, ""),
    );
    let name = text || `Column ${x + 1}`;
    for (let copy = 2; taken.has(name); copy++) name = `${text || "Column"} ${copy}`;
    taken.add(name);
    return name;
  });
}

export function cellValue(cell) {
  const field = [...cell.querySelectorAll(FIELDS)].find(
    (it) => isShown(it) && it.type !== "password",
  );
  const filled = field && (roleOf(field) === "button" ? nameOf(field) : readValue(field));
  return textOf(cell) || filled || textOf(cell, true);
}

// The table at, in or after `anchor`; with none, the page's main table.
export function readTable(anchor) {
  const plain = all(TABLES).filter(isShown).map(layoutOf);
  const layouts = plain.map((layout, index) => withHeader(layout, plain[index - 1]));
  const real = layouts.filter(worth).sort((a, b) => worth(b) - worth(a));
  const follows = ({ table }) =>
    anchor.compareDocumentPosition(table) & Node.DOCUMENT_POSITION_FOLLOWING;
  const chosen = !anchor
    ? real[0]
    : (layouts.find(({ table }) => table === anchor) ??
      real.find(({ table }) => table === closest(anchor, TABLES)) ??
      real.find(({ table }) => isInside(table, anchor)) ??
      layouts.find((layout) => worth(layout) && follows(layout)));
  if (!chosen) return null;
  const { head, body } = chosen;
  const width = body.concat(head).reduce((most, line) => Math.max(most, line.length), 0);
  const top = head.map((line) => line.map((cell) => cell && textOf(cell)).join());
  const lines = body.filter(
    (line) =>
      !(isHeaderLine(line) && top.includes(line.map((cell) => cell && textOf(cell)).join())),
  );
  const linkOf = (cell) =>
    cell?.querySelector("a[href]:not([href^='javascript:']):not([href='#'])")?.href ?? null;
  const rows = lines.map((line) =>
    Array.from({ length: width }, (_, x) => [line[x] ? cellValue(line[x]) : "", linkOf(line[x])]),
  );
  return {
    worth: worth(chosen),
    loading: chosen.isLoading,
    headers: headersOf(head, width),
    // As one text, which crosses to Python many times faster than nested lists.
    rows: JSON.stringify(rows.filter((row) => row.some(([text, link]) => text || link))),
  };
}
