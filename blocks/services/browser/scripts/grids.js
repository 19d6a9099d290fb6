// Puts a grid together from its parts by where their cells stand. Pinned columns, a header apart
// from its body, a table for each row and boxes with no markup are then all one case.

import { attribute, closest, FIELDS, isInside, isShown, textOf, tidy } from "./elements.js";
import { numberOf } from "./facts.js";
import { HEADER_GAP, unmarkedHeadings } from "./grid-headings.js";
import { isInModal } from "./layers.js";
import {
  ancestorsOf,
  around,
  boxOf,
  clipped,
  commonAncestor,
  drawnIn,
  inLines,
  isNear,
  overlapAcross,
  overlapDown,
  SLACK,
} from "./layout.js";
import { markedIfNoRecords } from "./other-lines.js";
import { seenTextOf } from "./seen-text.js";

const PINNED_GAP = 20;
const NEIGHBOURS = 12; // The parts of one grid follow each other in the page.

const withoutArrows = (text) => text.replace(/[▲▼△▽▴▾▵▿↑↓⇅⇵↕⬍⬆⬇]/g, "").trim();
const wholeText = (cell) => withoutArrows(textOf(cell) || attribute(cell, "aria-label"));
const headingText = (cell) => withoutArrows(seenTextOf(cell)) || wholeText(cell);

const iconName = (cell) =>
  textOf(cell, true) ||
  drawnIn(cell)
    .map((it) => attribute(it, "title"))
    .find(Boolean);

// What a column is called under these headings, and what else a workflow may ask for it by.
export function namesUnder(headings) {
  const joined = (texts) => tidy(texts.join(" "));
  return {
    name: joined(headings.map(headingText)),
    aliases: [
      joined(headings.slice(-1).map(headingText)),
      joined(headings.map(wholeText)),
      joined(headings.map(iconName)),
    ],
  };
}

// As a heading it selects all rows, and so the boxes under it hold no data.
export const isBareTickBox = (cell) =>
  Boolean(cell?.querySelector("[type=checkbox], [role=checkbox]")) && !seenTextOf(cell);
const stated = (element, name) => Number(element?.getAttribute(name) ?? Number.NaN);
const cellsOf = (part) => [...part.head, ...part.body];

function measured(part) {
  const cells = cellsOf(part);
  const edges = (read) => [...new Set(cells.map((cell) => Math.round(read(cell))))];
  return {
    ...part,
    frame: clipped(cells[0].row ?? part.element, around(cells.map((cell) => cell.box))),
    lefts: edges((cell) => cell.box.left),
    tops: edges((cell) => cell.band.top),
  };
}

function share(edges, others) {
  const [few, many] = [edges, others].sort((a, b) => a.length - b.length);
  const sample = few.slice(0, 40);
  const shared = sample.filter((edge) => many.some((other) => isNear(edge, other)));
  return shared.length >= sample.length * 0.6;
}

// A header may be stretched to another width than its body, as by the room for a scroll bar.
function standOver(headings, cells) {
  const [upper, lower] = [headings, cells].map((lefts) => [...lefts].sort((a, b) => a - b));
  const slack = Math.min(...lower.slice(1).map((left, x) => left - lower[x])) / 3;
  return (
    upper.length > 1 &&
    upper.length === lower.length &&
    upper.every((left, x) => Math.abs(left - lower[x]) < slack)
  );
}

// The row under the pointer may show a cell more, with its buttons.
function haveAsManyColumns(one, other) {
  const usualCount = (part) => Math.round(cellsOf(part).length / part.tops.length);
  const areUnmarked = !(one.isMarked || other.isMarked);
  if (one.lefts.length === other.lefts.length) return true;
  return areUnmarked && usualCount(one) === usualCount(other) && share(one.lefts, other.lefts);
}

function belongTogether(one, other) {
  const isNested = (inner, outer) =>
    isInside(inner.element, outer.element) &&
    cellsOf(outer).some((cell) => isInside(inner.element, cell.element));
  const [across, down] = [overlapAcross, overlapDown].map((of) => of(one.frame, other.frame));
  if (across < -PINNED_GAP || down < -HEADER_GAP) return false;
  if (isNested(one, other) || isNested(other, one)) return false;
  if (isInModal(one.element) !== isInModal(other.element)) return false;
  if (down > SLACK && across <= SLACK) {
    const areWhole = [one, other].every((part) => part.head.length && part.body.length);
    return share(one.tops, other.tops) && !(areWhole && across < -SLACK);
  }
  if (down > SLACK) return share(one.tops, other.tops) || share(one.lefts, other.lefts);
  // A header that has scrolled out of a pane is level with its body, at the pane's edge.
  const [upper, lower] = one.frame.top <= other.frame.top ? [one, other] : [other, one];
  if (lower.head.length && upper.body.length) return false;
  if (upper.body.length && (down < -PINNED_GAP || !haveAsManyColumns(upper, lower))) return false;
  if (!upper.body.length && down >= -PINNED_GAP && standOver(upper.lefts, lower.lefts)) return true;
  const isNarrow = Math.min(upper.lefts.length, lower.lefts.length) < 2;
  return across >= 0 && share(upper.lefts, lower.lefts) && !(isNarrow && !upper.head.length);
}

// The parts, grouped by the grid that they make.
export function families(parts) {
  const all = parts.map(measured);
  const familyOf = new Map(all.map((part) => [part, [part]]));
  all.forEach((part, index) => {
    for (const other of all.slice(Math.max(0, index - NEIGHBOURS), index)) {
      const [own, theirs] = [familyOf.get(part), familyOf.get(other)];
      if (own === theirs || !belongTogether(other, part)) continue;
      theirs.push(...own);
      for (const member of own) familyOf.set(member, theirs);
    }
  });
  return [...new Set(familyOf.values())];
}

// Cells by their row: its stated number, or else where it stands.
function rowsFrom(cells) {
  const indexOf = (cell) => stated(cell.row, "aria-rowindex");
  const isNumbered = cells.every((cell) => indexOf(cell) >= 0);
  const numbered = [...Map.groupBy(cells, indexOf).values()];
  const areLevel = (line) => line.every((cell) => overlapDown(cell.band, line[0].band) > 0);
  if (isNumbered && numbered.every(areLevel))
    return numbered
      .map((line) => ({ cells: line, index: indexOf(line[0]) }))
      .sort((a, b) => a.index - b.index);
  return inLines(cells, (cell) => cell.band).map((line) => ({ cells: line, index: null }));
}

// A header that scrolls away with the rows may be kept in sight by a copy, which lies over them.
const isCopy = (cell, heading) =>
  isNear(cell.box.left, heading.box.left) &&
  isNear(cell.box.right, heading.box.right) &&
  headingText(cell.element) === headingText(heading.element);

function copiesOf(head, parts) {
  const repeats = (cell) => !head.includes(cell) && head.some((it) => isCopy(cell, it));
  return parts
    .filter(({ body }) => body.length > 1 && body.every(repeats))
    .flatMap((it) => it.body);
}

// Without a row of filters, or the blank row that keeps a floating header's room.
function namingCells(head) {
  const rows = [...Map.groupBy(head, (cell) => cell.row).values()];
  const isBlank = (cells) => cells.every((cell) => !headingText(cell.element));
  const asks = ({ element }) => [...element.querySelectorAll(FIELDS)].some(isShown);
  const isFilters = (cells) =>
    cells.filter(asks).length > cells.length / 2 &&
    rows.some((other) => other[0].box.bottom <= cells[0].box.top + SLACK && !isBlank(other));
  const keepsRoom = (cells) => cells.length > 2 && isBlank(cells) && !rows.every(isBlank);
  return rows.filter((cells) => !isFilters(cells) && !keepsRoom(cells)).flat();
}

// The lowest headings, each named with those above it.
function columnsFrom(head, parts) {
  const inner = head.filter(({ element }) => !head.some((it) => holds(element, it.element)));
  const liesOn = (one, other) => overlapDown(one.box, other.box) > SLACK && isCopy(one, other);
  const own = inner.filter((cell, at) => !inner.slice(0, at).some((it) => liesOn(cell, it)));
  const isOver = (upper, lower) =>
    upper.box.bottom <= lower.box.top + SLACK &&
    upper.box.left <= lower.box.left + SLACK &&
    upper.box.right >= lower.box.right - SLACK;
  const counts = new Map();
  const columns = own
    .filter((cell) => cell.box.height > SLACK && !own.some((other) => isOver(cell, other)))
    .sort((a, b) => a.box.left - b.box.left)
    .map((cell) => {
      const stack = [...own.filter((other) => isOver(other, cell)), cell];
      stack.sort((a, b) => a.box.top - b.box.top);
      const distinct = new Map(stack.map((it) => [headingText(it.element), it.element]));
      const { name, aliases } = namesUnder([...distinct.values()]);
      const index = stated(cell.element, "aria-colindex");
      // A pinned heading may be drawn twice, but then in two rows or two parts.
      const holder = cell.row ?? parts.find((part) => part.head.includes(cell))?.element;
      const kind = `${name && holder && numberOf(holder)} ${name}`;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      return {
        name,
        aliases,
        index,
        box: cell.box,
        selectsRows: isBareTickBox(cell.element) && !stack.some((it) => seenTextOf(it.element)),
        key: `${name} ${index >= 0 ? index : counts.get(kind)}`,
      };
    });
  return columns;
}

const holds = (outer, inner) => outer !== inner && isInside(inner, outer);

function columnFor(cell, columns, taken) {
  const index = stated(cell.element, "aria-colindex");
  const distance = ({ box, key }) =>
    Math.abs(box.left - cell.box.left) + Math.abs(box.right - cell.box.right) + taken.has(key);
  const [nearest] = columns
    .filter(({ box }) => overlapAcross(box, cell.box) > Math.min(box.width, cell.box.width) / 2)
    .sort((a, b) => distance(a) - distance(b));
  // Headings and cells are not always counted alike, so the number only settles a doubt.
  const numbered = columns.find((it) => it.index === index && overlapAcross(it.box, cell.box) > 0);
  return numbered ?? nearest;
}

// One heading may stand over two cells, and neither's value may be lost.
function standsBeside(cell, other, { box }) {
  const isUnder = (it) => it.left > box.left - SLACK && it.right < box.right + SLACK;
  return (
    Boolean(other && textOf(other) && textOf(cell.element)) &&
    [cell.box, boxOf(other)].every(isUnder) &&
    overlapAcross(cell.box, boxOf(other)) < SLACK
  );
}

function secondOf(column, { box }, columns) {
  const key = `${column.key} at ${Math.round(box.left - column.box.left)}`;
  if (!columns.some((it) => it.key === key)) columns.push({ name: column.name, box, key });
  return columns.find((it) => it.key === key);
}

function lineFrom({ cells, index }, columns) {
  const placed = new Map();
  for (const cell of cells) {
    const isEmpty = () => !textOf(cell.element, true) && !cell.element.querySelector(FIELDS);
    let column = columnFor(cell, columns, placed);
    if (!column) {
      if (isEmpty()) continue;
      column = { name: "", box: cell.box, key: ` at ${columns.filter((it) => !it.name).length}` };
      columns.push(column);
    }
    if (standsBeside(cell, placed.get(column.key), column))
      column = secondOf(column, cell, columns);
    if (!placed.has(column.key) || !textOf(placed.get(column.key)))
      placed.set(column.key, cell.element);
  }
  const spanned = columns.filter(({ box }) => overlapAcross(box, cells[0].box) > box.width / 2);
  return {
    cells: placed,
    index,
    box: around(cells.map((cell) => cell.band)),
    elements: [...new Set(cells.map((cell) => cell.row ?? cell.element))],
    isBanner: cells.length === 1 && spanned.length > Math.max(1, columns.length / 2),
  };
}

// Totals and filters stay put, above or below the pane in which the other rows scroll.
function scrollingCells(body, root) {
  const scrolls = (it) =>
    it.scrollHeight > it.clientHeight + 10 && getComputedStyle(it).overflowY !== "visible";
  const sample = body[body.length >> 1];
  const pane = sample && ancestorsOf(sample.element).find((it) => holds(root, it) && scrolls(it));
  if (!pane) return body;
  const edge = pane.getBoundingClientRect();
  const moves = ({ element, row, band }) => {
    if (isInside(element, pane)) return true;
    const shown = clipped(row ?? element, band);
    return shown.height < band.height - SLACK || overlapDown(edge, band) > SLACK;
  };
  return body.filter(moves);
}

// The grid that a family of parts makes, or null if nothing names its columns.
export function gridFrom(parts) {
  const rootOf = (cells) =>
    commonAncestor([...parts.map((it) => it.element), ...cells.map((it) => it.element)]);
  let head = parts.flatMap((part) => part.head);
  const isMarked = head.length > 0;
  const body = parts.flatMap((part) => part.body);
  const lowest = Math.max(...head.map((cell) => cell.box.bottom));
  const isFilter = ({ element, box }) =>
    box.bottom <= lowest + SLACK && head.some((it) => it.row && isInside(element, it.row));
  const moving = scrollingCells(body, rootOf(head));
  let rows = rowsFrom(moving.filter((cell) => !isFilter(cell)));
  if (!isMarked) {
    if (!rows.some((row) => row.cells.length > 1)) return null;
    head = unmarkedHeadings(parts, rows);
    if (!head.length) return null;
    rows = rowsFrom(rows.flatMap((row) => row.cells).filter((cell) => !head.includes(cell)));
  }
  const copies = copiesOf(head, parts);
  if (copies.length)
    rows = rowsFrom(rows.flatMap((row) => row.cells).filter((cell) => !copies.includes(cell)));
  const columns = columnsFrom(namingCells(head), parts);
  const lines = markedIfNoRecords(rows.map((row) => lineFrom(row, columns)));
  const root = rootOf(head);
  const counted = body.map((cell) => closest(cell.element, "[aria-rowcount]")).find(Boolean);
  const apart = inLines(head, (cell) => cell.band).length + rowsFrom(body).length - rows.length;
  columns.sort((a, b) => a.box.left - b.box.left);
  return {
    root,
    columns: [...new Map(columns.map((column) => [column.key, column])).values()],
    lines,
    isMarked: isMarked || parts[0].isMarked,
    isHeaded: true,
    headBottom: Math.max(...[...head, ...copies].map((cell) => cell.box.bottom)),
    stated: stated(counted ?? root, "aria-rowcount") - apart,
  };
}
