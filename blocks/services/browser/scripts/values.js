// Reads the value that a field holds, or that stands beside a caption.

import { CELLS, closest, FIELDS, isShown, parentOf, TABLES, textOf, tidy } from "./elements.js";
import { isBoldOverPlain } from "./grids.js";
import { boxesIn, boxOf, lookOf, overlapDown } from "./layout.js";
import { markIn } from "./marks.js";
import { columnOf } from "./nearby-text.js";
import { fold, likeness, PARTLY } from "./words.js";

// In a list of pairs, the other half of a caption's line is its value even when it is blank.
function isEmptyPartner(part, caption) {
  const line = caption.parentElement;
  const isPair = (it) => it?.localName === line.localName && it.children.length === 2;
  const isAmongPairs = () => [line.previousElementSibling, line.nextElementSibling].some(isPair);
  const isPartner = line?.children.length === 2 && part === line.lastElementChild;
  return isPartner && !textOf(part) && textOf(line) === textOf(caption) && isAmongPairs();
}

// A tile has its figure first, and then what it counts.
function standsUnderFigure(caption) {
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
  const wordsOf = (it) => (isText(it) ? it.data : textOf(it));
  const ends = (it, text) =>
    !isInline(it) ||
    it.matches?.(`br, ${FIELDS}`) ||
    (it.matches?.("a") && !/,\s*$/.test(text)) ||
    isLike(it, caption) ||
    /:(\s|$)|[|·•]/.test(it.textContent);
  let text = wordsOf(first);
  for (let next = first.nextSibling; isInline(first) && next; next = next.nextSibling) {
    if (ends(next, text)) break;
    text += wordsOf(next);
  }
  return tidy(text);
}

// In a text of several lines, from the caption's line up to the next line that has a caption.
function restAfter(caption, element, own) {
  // biome-ignore lint/performance/useDomNodeTextContent: its lines count.
  const lines = (element.innerText ?? "").split("\n").map(tidy);
  const begins = (text) => text.toLowerCase().startsWith(fold(caption));
  const start = lines.findIndex(
    (line) => begins(line) && /^ ?:/.test(line.slice(fold(caption).length)),
  );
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

// The value that a match stands for: a field's content, or the text that follows a caption.
export function readValue(element, caption) {
  if (element.matches("select"))
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element.matches("[type=checkbox], [type=radio]")) return String(element.checked);
  if (element.matches(FIELDS)) return element.value;
  const own = textOf(element) || textOf(element, true);
  if (!caption || !likeness(own, caption)) return own;
  const rest = likeness(own, caption) === PARTLY ? restAfter(caption, element, own) : null;
  if (rest !== null && !/^[?*ⓘ]$/.test(rest)) return rest;
  const apart = cellUnder(element) ?? valueInNextBox(element);
  if (apart) return textOf(apart);
  for (let node = element; node && bare(textOf(node)) === bare(own); node = parentOf(node)) {
    if (standsUnderFigure(node)) return textOf(node.previousElementSibling);
    for (let next = node.nextSibling; next; next = next.nextSibling) {
      const isCell = next.matches?.(CELLS) || isEmptyPartner(next, node);
      if ((!isText(next) && !isShown(next) && !isCell) || /^[:?*]$/.test(textOf(next))) continue;
      const field = next.matches?.(FIELDS) ? next : next.querySelector?.(FIELDS);
      if (field && isShown(field)) return readValue(field);
      if (!isCell && isLike(next, node) && textOf(next).endsWith(":")) return "";
      if (textOf(next) || field) return withRestOfLine(next, node).replace(/^:\s*/, "");
      if (isText(next)) continue;
      const mark = markIn(next);
      if (mark || isCell || next.matches("dd")) return mark;
    }
  }
  return own;
}
