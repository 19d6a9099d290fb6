// Reads the value that a field holds, or that stands beside a caption.

import {
  CELLS,
  closest,
  columnOf,
  FIELDS,
  isShown,
  parentOf,
  TABLES,
  textOf,
  tidy,
} from "./elements.js";
import { markIn } from "./marks.js";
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

// A value in running text may be in several pieces, up to the next caption or the line's end.
function withRestOfLine(first, caption) {
  const isInline = (it) =>
    it.nodeType !== Node.ELEMENT_NODE || getComputedStyle(it).display === "inline";
  const isCaption = (it) =>
    /:(\s|$)/.test(textOf(it)) ||
    (it.localName === caption.localName && it.className === caption.className);
  const ends = (it) =>
    !isInline(it) ||
    it.matches?.(`br, a, ${FIELDS}`) ||
    isCaption(it) ||
    /[|·•]/.test(it.textContent);
  const pieces = [first];
  for (
    let next = first.nextSibling;
    isInline(first) && next && !ends(next);
    next = next.nextSibling
  )
    pieces.push(next);
  const wordsOf = (it) => (it.nodeType === Node.TEXT_NODE ? it.data : textOf(it));
  return tidy(pieces.map(wordsOf).join(""));
}

// The value that a match stands for: a field's content, or the text that follows a caption.
export function readValue(element, caption) {
  if (element.matches("select"))
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element.matches("[type=checkbox], [type=radio]")) return String(element.checked);
  if (element.matches(FIELDS)) return element.value;
  const own = textOf(element) || textOf(element, true);
  if (!caption || !likeness(own, caption)) return own;
  if (likeness(own, caption) === PARTLY) {
    const rest = own.toLowerCase().startsWith(fold(caption))
      ? own.slice(fold(caption).length)
      : own;
    return rest.replace(/^[\s:=]+/, "");
  }
  const [cell, row] = [
    closest(element, "th, [role=columnheader]"),
    closest(element, "tr, [role=row]"),
  ];
  const below =
    cell &&
    closest(row, TABLES)?.querySelectorAll("tr, [role=row]")[1]?.children[
      [...row.children].indexOf(cell)
    ];
  if (below && columnOf(below) === textOf(cell)) return textOf(below);
  for (let node = element; node && textOf(node) === own; node = parentOf(node)) {
    if (standsUnderFigure(node)) return textOf(node.previousElementSibling);
    for (let next = node.nextSibling; next; next = next.nextSibling) {
      const isCell = next.matches?.(CELLS) || isEmptyPartner(next, node);
      if (next.nodeType === Node.ELEMENT_NODE && !isShown(next) && !isCell) continue;
      const field = next.matches?.(FIELDS) ? next : next.querySelector?.(FIELDS);
      const text = field && isShown(field) ? readValue(field) : textOf(next).replace(/^:\s*/, "");
      if (field) return text;
      if (text) return withRestOfLine(next, node).replace(/^:\s*/, "");
      if (next.nodeType !== Node.ELEMENT_NODE) continue;
      const mark = markIn(next);
      if (mark || isCell || next.matches("dd")) return mark;
    }
  }
  return own;
}
