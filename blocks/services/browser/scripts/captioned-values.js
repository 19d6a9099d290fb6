// Reads the value that stands beside a caption, or under it.

import { cellValue } from "./cells.js";
import {
  attribute,
  CELLS,
  closest,
  FIELDS,
  isShown,
  parentOf,
  TABLES,
  textOf,
  tidy,
} from "./elements.js";
import { isBoldOverPlain } from "./grid-headings.js";
import { boxesIn, boxOf, lookOf, overlapDown } from "./layout.js";
import { markIn } from "./marks.js";
import { columnOf } from "./nearby-text.js";
import { isLoneTool, isUnseen, linesIn, seenLinesIn, seenTextOf } from "./seen-text.js";
import {
  awaitsValue,
  captionedDropDown,
  fieldValue,
  readValue,
  valueOfFields,
  valueOfLine,
} from "./values.js";
import { fold, likeness, PARTLY } from "./words.js";

const BADGE = /^\(?(required|optional|mandatory)\)?$/i;
const HELP = /help|hint|description/i;

// In a list of pairs, the other half of a caption's line is its value even when it is blank.
function isEmptyPartner(part, caption) {
  const line = caption.parentElement;
  const isPair = (it) => it?.localName === line.localName && it.children.length === 2;
  const isAmongPairs = () => [line.previousElementSibling, line.nextElementSibling].some(isPair);
  const isPartner = line?.children.length === 2 && part === line.lastElementChild;
  return isPartner && !textOf(part) && textOf(line) === textOf(caption) && isAmongPairs();
}

// A tile has its figure first, and then what it counts.
export function standsUnderFigure(caption) {
  const figure = caption.previousElementSibling;
  const isPair = figure && textOf(parentOf(caption)) === `${textOf(figure)} ${textOf(caption)}`;
  return (
    isPair && !caption.nextElementSibling && /^\D{0,4}\d[\d.,' ]*\D{0,4}$/.test(textOf(figure))
  );
}

const bare = (text) => text.replace(/[\s:?*ⓘ]+$/, "");
const isText = (node) => node.nodeType !== Node.ELEMENT_NODE;
const isInline = (node) => isText(node) || getComputedStyle(node).display === "inline";
const isLike = (node, caption) =>
  node.localName === caption.localName && node.className === caption.className;

// A value in running text may be in several pieces, up to the next caption or the line's end.
function withRestOfLine(first, caption) {
  const wordsOf = (it) => (isText(it) ? it.data : isUnseen(it, parentOf(it)) ? "" : seenTextOf(it));
  const ends = (it, text) =>
    !isInline(it) ||
    it.matches?.(`br, ${FIELDS}`) ||
    (it.matches?.("a") && !/,\s*$/.test(text)) ||
    isLike(it, caption) ||
    /:(\s|$)|[|·•]/.test(it.textContent);
  let text = isText(first) ? first.data : cellValue(first);
  for (let next = first.nextSibling; isInline(first) && next; next = next.nextSibling) {
    if (ends(next, text)) break;
    text += wordsOf(next);
  }
  return tidy(text);
}

const isLedBy = (caption, line) =>
  line.toLowerCase().startsWith(fold(caption)) && /^ ?:/.test(line.slice(fold(caption).length));

// As in "Running: 3", where caption and value are one text.
export const hasLineFor = (caption, element) =>
  linesIn(element).some((line) => isLedBy(caption, line));

// In a text of several lines, from the caption's line up to the next line that has a caption.
function restAfter(caption, element) {
  const lines = seenLinesIn(element);
  const own = likeness(seenTextOf(element), caption) ? seenTextOf(element) : readValue(element);
  const begins = (text) => text.toLowerCase().startsWith(fold(caption));
  const start = lines.findIndex((line) => isLedBy(caption, line));
  const end = lines.findIndex((line, at) => at > start && /^\p{L}[\p{L} ]{0,30}:( |$)/u.test(line));
  const isOneOfMany = start > 0 || (start === 0 && end > 0);
  const text = isOneOfMany ? tidy(lines.slice(start, end < 0 ? undefined : end).join(" ")) : own;
  return (begins(text) ? text.slice(fold(caption).length) : text).replace(/^[\s:=]+/, "");
}

// The cell under a caption that stands in a line of captions.
function cellUnder(element) {
  const cell = closest(element, CELLS);
  const row = closest(cell, "tr, [role=row]");
  if (!row || textOf(cell) !== textOf(element)) return null;
  const rows = [...(closest(row, TABLES)?.querySelectorAll("tr, [role=row]") ?? [])];
  const [upper, lower] = [row, rows[rows.indexOf(row) + 1]].map((it) => [...(it?.children ?? [])]);
  const below = lower[upper.indexOf(cell)];
  if (!below || upper.length !== lower.length) return null;
  if (columnOf(below) === textOf(cell)) return below;
  const hasDigit = (it) => /\d/.test(textOf(it));
  const isOverNumbers = !upper.some(hasDigit) && lower.every(hasDigit);
  const areCaptions =
    upper.length > 1 && upper.every((it) => textOf(it) && !it.querySelector(FIELDS));
  return areCaptions && (isOverNumbers || isBoldOverPlain(upper, lower)) ? below : null;
}

// Then the caption is a list's heading, and the cell only the first record's.
function hasRowUnder(cell) {
  const next = cell.matches(CELLS) && closest(cell, "tr, [role=row]")?.nextElementSibling;
  const below = next?.children?.[[...parentOf(cell).children].indexOf(cell)];
  const isLikeIt = below?.localName === cell.localName && isShown(below) && textOf(below);
  return Boolean(isLikeIt && columnOf(cell) && columnOf(below));
}

// Captions may be in one box and their values in the next, line for line.
function valueInNextBox(caption) {
  const [box, next] = [parentOf(caption), parentOf(caption)?.nextElementSibling];
  const [captions, values] = [box, next].map((it) => (it ? boxesIn(it) : []));
  const value = values[captions.indexOf(caption)];
  if (!value || captions.length < 2 || values.length !== captions.length) return null;
  const isOfOneLook = captions.every((it) => lookOf(it) === lookOf(caption));
  const isLevel = overlapDown(boxOf(value), boxOf(caption)) > 0;
  return isOfOneLook && isLevel && lookOf(value) !== lookOf(caption) ? value : null;
}

// A term may have several descriptions.
function withNextDescriptions(first) {
  const all = [first];
  while (all.at(-1).nextElementSibling?.matches("dd")) all.push(all.at(-1).nextElementSibling);
  return all.filter(isShown).map(cellValue).filter(Boolean).join(", ");
}

function isBeforeField(node) {
  const next = node.nextElementSibling ?? parentOf(node).nextElementSibling;
  const isBare = next?.matches(FIELDS) || (next && !textOf(next));
  return Boolean(isBare) && valueOfFields(next) !== null;
}

// "Required" may also be a value, but then no field follows it.
const isBadgeOfField = (node) =>
  BADGE.test(textOf(node)) && !node.matches?.(`${CELLS}, dd`) && isBeforeField(node);

// A sign, a button or a line of help, between a caption and its value.
function isInBetween(node, caption) {
  if (/^[:?*]$/.test(textOf(node)) || isBadgeOfField(node)) return true;
  if (isText(node) || node.matches(`${CELLS}, dd`) || isEmptyPartner(node, caption)) return false;
  const next = node.nextElementSibling;
  const leadsToField = next && !next.querySelector("label") && valueOfFields(next) !== null;
  const isHelp =
    leadsToField && HELP.test(attribute(node, "class")) && valueOfFields(node) === null;
  return !isShown(node) || isUnseen(node, parentOf(node)) || isLoneTool(node) || Boolean(isHelp);
}

const valued = (text, box = null) => ({ text, is_awaited: Boolean(box) && awaitsValue(box) });

// The value in one of the nodes that follow `caption`, or null.
function valueAfter(caption) {
  for (let next = caption.nextSibling; next; next = next.nextSibling) {
    if (isInBetween(next, caption)) continue;
    const inFields = isText(next) ? null : valueOfFields(next);
    if (inFields !== null) return valued(inFields);
    if (!isText(next) && awaitsValue(next)) return valued(textOf(next), next);
    if (next.matches?.("dd")) return valued(withNextDescriptions(next));
    const isCell = next.matches?.(CELLS) || isEmptyPartner(next, caption);
    if (!isCell && isLike(next, caption) && textOf(next).endsWith(":")) return valued("");
    if (textOf(next)) return valued(withRestOfLine(next, caption).replace(/^:\s*/, ""));
    const mark = isText(next) ? "" : markIn(next);
    if (mark || isCell || next.querySelector?.(FIELDS)) return valued(mark);
  }
  return null;
}

// The value that a match stands for, as `{ text, is_awaited }`: its own, or its caption's.
export function valueFor(element, caption) {
  if (element.matches(FIELDS)) return valued(caption ? valueOfLine(element) : fieldValue(element));
  const dropDown = captionedDropDown(element);
  if (dropDown) return valued(dropDown.choice);
  const own = readValue(element);
  if (!caption || !likeness(own, caption)) return valued(cellValue(element), element);
  const rest = likeness(own, caption) === PARTLY ? restAfter(caption, element) : null;
  const isOnlyUnseen = rest === "" && bare(own) !== bare(seenTextOf(element));
  const isTrimming =
    isOnlyUnseen || /^[?*ⓘ]$/.test(rest) || (BADGE.test(rest) && isBeforeField(element));
  if (rest !== null && !isTrimming) return valued(rest);
  const apart = cellUnder(element) ?? valueInNextBox(element);
  if (apart) return { ...valued(cellValue(apart), apart), has_more_rows: hasRowUnder(apart) };
  const isOnlyCaption = (box) =>
    [textOf(box), textOf(box, false, isBadgeOfField), seenTextOf(box)]
      .map(bare)
      .includes(bare(own));
  for (let node = element; node && isOnlyCaption(node); node = parentOf(node)) {
    if (standsUnderFigure(node)) return valued(textOf(node.previousElementSibling));
    const value = valueAfter(node);
    if (value) return value;
  }
  return valued(own);
}
