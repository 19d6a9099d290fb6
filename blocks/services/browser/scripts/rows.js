// The row that a target names, and what is in it.

import {
  CELLS,
  childrenOf,
  closest,
  everything,
  isControl,
  isField,
  isInside,
  isShown,
  isTyped,
  nameOf,
  parentOf,
  ROWS,
  textOf,
} from "./elements.js";
import { cellTexts, elementNumbered, rowOf } from "./facts.js";
import { inFlatRow } from "./flat-rows.js";
import { looseTextsIn } from "./highlights.js";
import { isJustShown, lastPressed, popUpAround } from "./layers.js";
import { boxesIn, boxOf, isNear, standSideBySide, withPlaces } from "./layout.js";
import { listingsIn, namesOf, opened } from "./listings.js";
import { redrawn } from "./meant-listing.js";
import { frameOf } from "./panes.js";
import { belongsTo, linesSpannedBy, namingRows, wholeNameOf } from "./row-bounds.js";
import { linesIn, seenTextOf } from "./seen-text.js";
import { EXACTLY, fold, holdersOf, likeness, MENTIONED, NEARLY, PARTLY } from "./words.js";

const LEVELS = ["h1", "h2", "h3", "h4", "h5", "h6"];
let headings = new Map(); // Over the cells of the lines that were last looked in.

export function headingOver(element) {
  let cell = element;
  while (cell && !headings.has(cell) && isField(element)) cell = parentOf(cell);
  return headings.get(cell) ?? "";
}

const bestGrade = (texts, wanted) => Math.max(0, ...texts.map((text) => likeness(text, wanted)));

// Those that have the text exactly, else those that have it in part.
function best(rows, graded) {
  const grades = rows.map(graded);
  const grade = grades.reduce((most, it) => Math.max(most, it), 0);
  return { rows: rows.filter((_, index) => grade && grades[index] === grade), grade };
}

const shapeOf = (text) => fold(text).replace(/\D/.test(text) ? /\d+/g : /\d/g, "0");

// A part of a text may name its row, like "Invoice 7", or only mention another, like "Replaces 7".
function partlyGrade(texts, wanted, neighbours) {
  const shown = texts.filter((text) => /[\p{L}\p{N}]/u.test(text));
  const at = shown.findIndex((text) => likeness(text, wanted));
  if (at < 1) return PARTLY;
  const isOwnNumber = (text) => /\d/.test(wanted) && shapeOf(text) === shapeOf(wanted);
  if (shown.slice(0, at).some(isOwnNumber)) return 0;
  // "kim" is not the row of someone else whose address is kim@example.org.
  const isOnlyInAddress = !likeness(shown[at].replace(/\S+@\S+/g, " "), wanted);
  const hasOwnName = shown.slice(0, at).some((text) => /\p{L}/u.test(text));
  if (isOnlyInAddress && hasOwnName && !wanted.includes("@")) return 0;
  const lead = fold(shown[at]).split(fold(wanted))[0];
  const rows = neighbours();
  const isUsual = rows.filter((row) => fold(row).includes(lead)).length > rows.length / 2;
  return isUsual ? PARTLY : MENTIONED;
}

function gradeOf(own, { texts, neighbours }, { row, also, exact }) {
  if (exact && own < NEARLY) return 0;
  const grade = own === PARTLY ? partlyGrade(texts(), row, neighbours) : own;
  return also == null ? grade : Math.min(grade, bestGrade(texts(), also));
}

// The places of the headings that are most like `column`.
const placesOf = (names, column) => best([...names.keys()], (x) => likeness(names[x], column)).rows;

// Which of these rows of texts, under the headings `names`, the target names.
export function rowsNamed(rows, names, target) {
  const neighbours = () => rows.map((texts) => texts.join(" "));
  const places = target.column == null ? null : placesOf(names, target.column);
  const naming = (texts) => places?.map((x) => texts[x]) ?? texts;
  const gradeAt = (at) =>
    gradeOf(bestGrade(naming(rows[at]), target.row), { texts: () => rows[at], neighbours }, target);
  const found = best([...rows.keys()], gradeAt);
  return { places: found.rows, grade: found.grade };
}

// The text of the element's row that has `wanted` only as a part, or "" if one is just that.
export function longerRowName(element, wanted) {
  const row = rowOf(element);
  if (!row) return "";
  const cells = [...row.querySelectorAll(CELLS)].map(seenTextOf);
  const texts = [...cellTexts(row), ...cells, ...linesIn(row)];
  const fitting = texts.filter((text) => likeness(text, wanted));
  if (bestGrade(fitting, wanted) !== PARTLY) return "";
  return fitting.sort((a, b) => a.length - b.length)[0];
}

// A row is `{ elements, texts, neighbours }`, and in a listing also `{ line, listing }`.
function rowInMarkup(holder) {
  const element = closest(holder, ROWS) ?? cardOf(holder);
  const neighbours = () =>
    childrenOf(parentOf(element))
      .map((it) => textOf(it))
      .filter(Boolean);
  return element && { elements: [element], texts: () => cellTexts(element), neighbours };
}

const rowInListing = (listing, line) => ({
  elements: line.elements,
  texts: () =>
    [...line.cells.values()].filter(Boolean).flatMap((it) => [textOf(it), ...cellTexts(it)]),
  neighbours: () => listing.lines.map((it) => it.elements.map((part) => textOf(part)).join(" ")),
  listing,
  line,
});

function rowsWith(target, holders, rowAround) {
  const graded = holders.flatMap((holder) => {
    const whole = wholeNameOf(holder);
    const texts = whole === textOf(holder) ? [whole, ...looseTextsIn(holder)] : [whole];
    if (holder.localName === "input") texts.push(holder.value);
    const rows = [holder, ...linesSpannedBy(holder)].map(rowAround);
    return rows.map((row) => ({ ...row, own: bestGrade(texts, target.row), name: holder }));
  });
  return best(
    graded.filter((row) => row.elements),
    (row) => gradeOf(row.own, row, target),
  );
}

// A row may be in several pieces, as with pinned columns, or have no element at all.
function rowsByLayout(target, holders) {
  const lineWith = (listing, holder) =>
    listing.lines.find((line) => line.elements.some((it) => isInside(holder, it)));
  const holdsAll = (listings) =>
    holders.every((holder) => listings.some((it) => it.worth && lineWith(it, holder)));
  const listings = holders.length ? listingsIn(document.body, [], holdsAll) : [];
  return rowsWith(target, holders, (holder) => {
    const listing = listings.find((it) => it.worth && lineWith(it, holder));
    return listing && rowInListing(listing, lineWith(listing, holder));
  });
}

// Those of `holders` that stand in the target's column, if it names one.
function inColumn({ column }, holders) {
  if (column == null || !holders.length) return holders;
  const cellsIn = (listing) =>
    placesOf(namesOf(listing), column).flatMap((x) =>
      listing.lines.map((line) => line.cells.get(listing.columns[x].key)),
    );
  const cells = listingsIn(document.body).flatMap(cellsIn).filter(Boolean);
  return holders.filter((holder) => cells.some((cell) => isInside(holder, cell)));
}

// A cell that is being edited has its text in a field. A filter's line is no row.
function rowsBeingEdited(target, elements) {
  const holds = (it) => it.localName === "input" && isShown(it) && it.value === target.row;
  const { rows, grade } = rowsByLayout(target, inColumn(target, elements.filter(holds)));
  return { rows: rows.filter(({ line }) => !line.isBanner), grade };
}

// The line that Python has scrolled to. The cell that names it may be out of sight.
function heldRow([number, top]) {
  const before = opened.get(elementNumbered(number));
  const listing = before && redrawn(before);
  const isHeld = (line) => isNear(line.box.top - frameOf(before.panes[0]).top, top);
  const lines = listing?.lines.filter(isHeld) ?? [];
  return { rows: lines.map((line) => rowInListing(listing, line)), grade: EXACTLY };
}

// A name that spans several lines is one record's.
const firstLines = (rows) => rows.filter((row, at) => !row.name || rows[at - 1]?.name !== row.name);

// Those of `found` that are in the target's row, and how well that row fits.
export function inRow(target, elements, { found, fits, onlyRow = false, wantsCells = false }) {
  const within = ({ rows, grade }) => {
    headings = new Map();
    for (const { listing, line } of rows.filter((row) => row.line)) {
      const names = namesOf(listing);
      for (const [x, { key }] of withPlaces(listing.columns))
        if (line.cells.get(key)) headings.set(line.cells.get(key), names[x]);
    }
    if (onlyRow) return [[...new Set(firstLines(rows).map((row) => row.elements[0]))], grade];
    const isIn = (it) =>
      rows.some((row) => row.elements.some((box) => belongsTo(it, box, row.name)));
    const offered = new Set([...found, ...(wantsCells ? headings.keys() : [])]);
    return [[...offered].filter(isIn), grade];
  };
  const holders = inColumn(target, namingRows(holdersOf(target.row, elements)));
  if (target.line) {
    // Cards that stand level with each other share a line's place.
    const held = heldRow(target.line);
    const named = (row) => gradeOf(bestGrade(row.texts(), target.row), row, target);
    return within(held.rows.length > 1 ? best(held.rows, named) : held);
  }
  if (!holders.length) return within(rowsBeingEdited(target, elements));
  const isOnlyName = !onlyRow && target.also == null && target.column == null;
  const flat = isOnlyName && inFlatRow(target, holders, () => found.filter(fits));
  if (flat) return flat;
  const byMarkup = () => within(rowsWith(target, holders, rowInMarkup));
  const byLayout = () => within(rowsByLayout(target, holders));
  const isPlain = holders.every((holder) => closest(holder, "tr, li, article"));
  const [first, second] = isPlain ? [byMarkup, byLayout] : [byLayout, byMarkup];
  const answer = first();
  if (answer[0].some(fits)) return answer;
  const other = second();
  if (other[0].some(fits) || onlyRow) return other;
  const named = rowsWith(target, holders, rowInMarkup);
  const further = [
    () => within({ ...named, rows: named.rows.map(withOtherLines) }),
    () => outsideRows(within(sectionsUnder(target, holders))),
    () => [openedFrom(named.rows, found), named.grade],
  ];
  for (const look of further) {
    const wider = look();
    if (wider[0].some(fits)) return wider;
  }
  return other;
}

// Each record may have a second line that spans its columns, either all under it or all above.
function withOtherLines(row) {
  const [own] = row.elements;
  if (!own.matches("tbody > tr")) return row;
  const isData = (it) => isShown(it) && it.querySelector("td");
  const lines = [...own.parentElement.children].filter(isData);
  const widthAt = (at) => lines[at].cells.length;
  const arePairs =
    lines.length > 1 &&
    lines.length % 2 === 0 &&
    widthAt(0) !== widthAt(1) &&
    lines.every((_, at) => widthAt(at) === widthAt(at % 2));
  const start = lines.indexOf(own) - (lines.indexOf(own) % 2);
  return arePairs && lines.includes(own)
    ? { ...row, elements: lines.slice(start, start + 2) }
    : row;
}

// What follows a heading with just that text, up to the next heading like it.
function sectionsUnder(target, holders) {
  const sectionOf = (heading) => {
    if (heading.matches("legend")) return { elements: [parentOf(heading)] };
    let start = heading;
    const isTitleBar = (box) =>
      textOf(box) === textOf(heading) ||
      (textOf(box, false, isControl) === textOf(heading) &&
        standSideBySide(boxesIn(box).map(boxOf)));
    while (isTitleBar(parentOf(start))) start = parentOf(start);
    const equalOrHigher = LEVELS.slice(0, LEVELS.indexOf(heading.localName) + 1).join();
    const begins = (it) => it.matches(equalOrHigher) || it.querySelector(equalOrHigher);
    const elements = boxesIn(start).filter((it) => isControl(it) && !isInside(heading, it));
    for (let next = start.nextElementSibling; next && !begins(next); next = next.nextElementSibling)
      elements.push(next);
    return { elements };
  };
  const named = holders
    .map((it) => closest(it, `legend, ${LEVELS.slice(1)}`))
    .filter((it) => it && target.also == null && likeness(textOf(it), target.row) > PARTLY);
  return { rows: named.map(sectionOf), grade: NEARLY };
}

// A list under the heading has other records, which are not meant.
function outsideRows(answer) {
  const [found, grade] = answer;
  return [found.filter((it) => isTyped(it) || !closest(it, ROWS)), grade];
}

// A row's menu may be drawn at the page's end. It is the row's if the last click was in that row.
function openedFrom(rows, found) {
  const isOpener =
    firstLines(rows).length === 1 && rows.some((row) => isInside(lastPressed(), row.elements[0]));
  return isOpener ? found.filter((it) => isJustShown(it) && popUpAround(it)) : [];
}

function cardOf(holder) {
  const isTwin = (node, other) =>
    other?.localName === node.localName && other.classList[0] === node.classList[0];
  const holdsControl = (node) => everything(node).some(isControl);
  for (let node = holder; node && node !== document.body; node = parentOf(node)) {
    const twins = [node.previousElementSibling, node.nextElementSibling].filter((other) =>
      isTwin(node, other),
    );
    if (holdsControl(node) || (twins.length && node.children.length > 1))
      return twins.length || isOnlyCard(node, holder) ? node : null;
  }
  return null;
}

// With no twin to go by, a box is a row only if it is small and repeats no control.
function isOnlyCard(node, holder) {
  const names = everything(node).filter(isControl).map(nameOf);
  return !holder.matches("h1") && new Set(names).size === names.length && textOf(node).length < 400;
}
