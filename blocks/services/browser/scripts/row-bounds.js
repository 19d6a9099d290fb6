// Where one record ends, when its row's markup holds others too, or only a part of it.

import { CELLS, closest, isControl, isInside, parentOf, textOf } from "./elements.js";
import { isInline, looseTextsIn } from "./highlights.js";
import {
  ancestorsOf,
  boxesIn,
  boxOf,
  commonAncestor,
  drawnIn,
  hasOwnText,
  kindOf,
  lookOf,
  overlapDown,
} from "./layout.js";
import { isUnseen } from "./seen-text.js";

const BRANCHES = "li, [role=treeitem]";
const ECHO = /\b(results?|matches|found|search(ed|ing)?) for\b/i;

// A tooltip, or the line that repeats a search, names no row.
export function namingRows(holders) {
  const isEcho = (it) =>
    !closest(it, CELLS) && looseTextsIn(parentOf(it)).some((text) => ECHO.test(text));
  const isSeen = (it) => ![it, parentOf(it)].some((part) => isUnseen(part, parentOf(part) ?? part));
  const own = holders.filter((it) => !isEcho(it));
  return own.some(isSeen) ? own.filter(isSeen) : own;
}

// A cell may have a first and a last name in two parts, which read as one text.
export function wholeNameOf(holder) {
  const outer = parentOf(holder);
  const isPart = (it) =>
    it.matches("span") &&
    isInline(it) &&
    !isControl(it) &&
    lookOf(it) === lookOf(holder) &&
    it.className === holder.className;
  const parts = closest(outer, CELLS) ? boxesIn(outer) : [];
  const isOneText = parts.length > 1 && parts.every(isPart) && !hasOwnText(outer);
  const isBare = getComputedStyle(holder).backgroundColor === "rgba(0, 0, 0, 0)";
  return textOf(isOneText && isBare && !outer.querySelector("br") ? outer : holder);
}

// The further lines that a cell reaches down into.
export function linesSpannedBy(holder) {
  const cell = closest(holder, "td, th");
  const lines = [];
  let line = cell && parentOf(cell).nextElementSibling;
  for (; line && lines.length < cell.rowSpan - 1; line = line.nextElementSibling) lines.push(line);
  return lines;
}

// In a tree, a row holds the rows of its branches, whose controls are not its own.
function isInBranch(element, row) {
  const own = closest(element, BRANCHES);
  const isBranch = row.matches(BRANCHES) && own !== row && own && kindOf(own) === kindOf(row);
  return Boolean(isBranch) && textOf(own) !== textOf(element);
}

// A month's box may have a line for each record. Cards, unlike that, all have as many lines.
function isInOtherLine(element, row, name) {
  const box = commonAncestor([element, name]);
  const [own, its] = [name, element].map((it) =>
    [it, ...ancestorsOf(it)].find((at) => parentOf(at) === box),
  );
  if (!own || !its || !own.classList.length || kindOf(own) !== kindOf(its)) return false;
  if (own.matches(CELLS) || overlapDown(boxOf(own), boxOf(its)) > 0) return false;
  const namesIn = (line) => drawnIn(line).filter(hasOwnText);
  const twin = namesIn(its)[namesIn(own).indexOf(name)];
  if (!twin || isInside(twin, element) || kindOf(twin) !== kindOf(name)) return false;
  const linesIn = (it) => drawnIn(it).filter((part) => kindOf(part) === kindOf(own)).length;
  const cards = boxesIn(parentOf(row)).filter((it) => it.localName === row.localName);
  const areCards = cards.length > 1 && cards.every((it) => linesIn(it) === linesIn(row));
  return lookOf(twin) === lookOf(name) && !areCards;
}

// `name` is the element whose text names the row, if that is known.
export function belongsTo(element, row, name) {
  if (!isInside(element, row) || isInBranch(element, row)) return false;
  return !(name && isInside(name, row) && isInOtherLine(element, row, name));
}
