// Values that only their place ties to a caption, since they do not follow it in the markup.

import { CELLS, closest, FIELDS, isShown, parentOf, TABLES, textOf } from "./elements.js";
import { isBoldOverPlain } from "./grid-headings.js";
import { boxesIn, boxOf, inLines, lookOf, overlapAcross, overlapDown, sizeOf } from "./layout.js";
import { columnOf } from "./nearby-text.js";
import { tickablesIn } from "./ticked-values.js";
import { isFigure, isLike } from "./value-pieces.js";

const filledIn = (box) => (box ? boxesIn(box).filter((it) => textOf(it)) : []);

// A tile has its figure first, and then what it counts.
export function standsUnderFigure(caption) {
  const [figure, box] = [caption.previousElementSibling, parentOf(caption)];
  if (!figure || !textOf(figure)) return false;
  const isBigger = sizeOf(figure) > sizeOf(caption);
  const isUnder = overlapDown(boxOf(caption), boxOf(figure)) <= 0;
  if (textOf(box) === `${textOf(figure)} ${textOf(caption)}` && !caption.nextElementSibling)
    return isFigure(figure) || (isUnder && isBigger);
  const parts = filledIn(box).filter((it) => !it.matches("a[href], button"));
  const takeTurns = parts.every((it, at) => (at % 2 ? isLike(it, caption) : isFigure(it)));
  return isBigger && takeTurns && parts.length % 2 === 0 && parts.indexOf(caption) % 2 === 1;
}

// The cell under a caption that stands in a line of captions.
export function cellUnder(element) {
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
export function hasRowUnder(cell) {
  const next = cell.matches(CELLS) && closest(cell, "tr, [role=row]")?.nextElementSibling;
  const below = next?.children?.[[...parentOf(cell).children].indexOf(cell)];
  const isLikeIt = below?.localName === cell.localName && isShown(below) && textOf(below);
  return Boolean(isLikeIt && columnOf(cell) && columnOf(below));
}

// Captions may stand together, over their values or before them, and the values after them all.
export function valueAcross(caption) {
  const box = parentOf(caption);
  const lines = inLines(boxesIn(box), boxOf);
  const at = lines.findIndex((line) => line.includes(caption));
  const apart = [boxesIn(box), box.nextElementSibling ? boxesIn(box.nextElementSibling) : []];
  const [captions, values = []] = lines[at]?.length > 1 && lines[at + 1] ? lines.slice(at) : apart;
  const value = values[captions.indexOf(caption)];
  if (!value || captions.length < 2 || values.length !== captions.length) return null;
  const isCaption = (it) => textOf(it) && lookOf(it) === lookOf(caption);
  const [own, its] = [caption, value].map(boxOf);
  const isOver = inLines(captions, boxOf).length === 1 && overlapAcross(own, its) > 0;
  const isPlaced = isOver ? !captions.some(isFigure) : overlapDown(own, its) > 0;
  const looksOther = values.every((it) => !isCaption(it) || (it !== value && !isOver));
  return captions.every(isCaption) && isPlaced && looksOther ? value : null;
}

// A printed form may place each text by itself, in any order.
export function valueToTheRight(caption) {
  const isPlaced = (it) => getComputedStyle(it).position === "absolute";
  const texts = filledIn(parentOf(caption));
  if (texts.length < 4 || !texts.every(isPlaced)) return null;
  const line = inLines(texts, boxOf).find((it) => it.includes(caption));
  return line?.[line.indexOf(caption) + 1] ?? null;
}

// A setting has its name over a line of help, and its value beside both.
export function boxBesideHelp(caption) {
  const [box, help] = [parentOf(caption), caption.nextElementSibling];
  const next = box.nextElementSibling;
  if (!help || box.children.length !== 2 || !next || next.nextElementSibling) return null;
  if (!/^\S+( \S+){3,}\.$/.test(textOf(help))) return null;
  const isSwitch = tickablesIn(next).length === 1 && !textOf(next);
  const isLevel = overlapDown(boxOf(next), boxOf(box)) > 0 && !isLike(next, box);
  return isSwitch || (isLevel && sizeOf(help) < sizeOf(caption)) ? next : null;
}

// With nothing under it, the next heading is not its value.
export function headsColumn(element) {
  const cell = closest(element, "th, [role=columnheader]");
  const cells = cell ? [...parentOf(cell).children] : [];
  const areHeadings =
    cells.length > 1 && cells.every((it) => it.matches("th, [role=columnheader]"));
  return areHeadings && Boolean(closest(cell, "thead, [role=grid], [role=table]"));
}
