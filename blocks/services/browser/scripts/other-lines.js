// The lines of a table or a grid that are no records. A line is `{ cells, row }`.

import { isShown, textOf } from "./elements.js";
import { turnsPages } from "./pager-words.js";
import { statesPlace } from "./stated-sizes.js";

const ENTRIES = "select, textarea, input:is([type=text], [type=search], :not([type]))";
const FILTERING = /filt[er]|search|such|recherche|busca|cerca|zoek/i;
const SELECTS_ALL = /^((select|check|mark) all|alle (auswählen|markieren))\b/i;
const FIGURE = /^\D{0,4}\d[\d.,' ]*\D{0,4}$/;
const SORTING = /^(sort|tri\b|orden|ordina)/i;

export const filledIn = ({ cells }) => [...new Set(cells)].filter((cell) => cell && textOf(cell));
const sizeOf = ({ cells }) => new Set(cells.filter(Boolean)).size;
export const asks = (row) => [...row.querySelectorAll(ENTRIES)].some(isShown);
export const textsOf = ({ cells }) => cells.map((cell) => (cell ? textOf(cell) : ""));

export function looksLikeHeader(line) {
  const texts = textsOf(line).filter(Boolean);
  return (
    texts.length > line.cells.length / 2 &&
    new Set(texts).size === texts.length &&
    !texts.some((text) => /\d|:$/.test(text))
  );
}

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

// A name over the records that follow, with no room kept for their values.
function isGroupHeading(line, body) {
  const [first] = line.cells;
  const isOdd = first?.matches("th") || first?.colSpan > 1 || line.cells.length === 1;
  if (!isOdd || filledIn(line).length !== 1 || filledIn(line)[0] !== first) return false;
  const next = body[body.indexOf(line) + 1];
  if (!next || sizeOf(next) < 3 || filledIn(next).length < 2) return false;
  const isSetApart = first.matches("th") && next.cells[0]?.matches("td");
  return isSetApart || (sizeOf(line) < sizeOf(next) && !line.row.querySelector("input"));
}

// Each record may have a second line, whose cells are not under the headings.
function secondLines(body) {
  const spans = ({ cells }) => cells.some((cell) => cell?.colSpan > 1);
  const isOwn = (line) => line.cells.every((cell) => cell?.parentElement === line.row);
  const alternates = (line, y) => (y % 2 ? spans(line) && isOwn(line) : !spans(line));
  const hasFigures = (line) => filledIn(line).some((cell) => FIGURE.test(textOf(cell)));
  const seconds = body.filter((_, y) => y % 2);
  const arePairs = body.length > 3 && body.length % 2 === 0 && body.every(alternates);
  return arePairs && !seconds.some(hasFigures) ? seconds : [];
}

export function otherLinesOfTable(body) {
  const tests = [isRemark, isGroupHeading, isPager, isForSelecting, isForActing];
  const others = body.filter((line) => tests.some((test) => test(line, body)));
  return new Set([...toolsAtop(body), ...secondLines(body), ...others]);
}

// In a grid, filters and a pager may be built like the rows.
export function markedIfNoRecords(lines) {
  const isOneBox = ({ elements, cells }) => elements.length === 1 && cells.size > 1;
  if (lines.length < 2 || ![lines[0], lines.at(-1)].every(isOneBox)) return lines;
  const body = lines.map((it) => ({ cells: [...it.cells.values()], row: it.elements[0] }));
  const isPlace = ({ row }) => row.querySelector("a, button") && statesPlace(textOf(row));
  const hasFilters = isTools(body[0], body.slice(1));
  const hasPager = isPlace(body.at(-1)) && !statesPlace(textOf(body.at(-2).row));
  const isOther = (y) => (y === 0 && hasFilters) || (y === lines.length - 1 && hasPager);
  return lines.map((line, y) => (isOther(y) ? { ...line, isBanner: true } : line));
}
