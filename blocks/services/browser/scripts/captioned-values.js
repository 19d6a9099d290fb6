// Reads the value that stands beside a caption, or under it.

import { isPrompt } from "./blanks.js";
import { isLongerCaption, isTrimming, restAfter } from "./captioned-lines.js";
import { cellOfSelectedRow, isEditor, showsOnlyOnHover } from "./captions.js";
import { cellValue, hasNamelessIcon } from "./cells.js";
import { periodFrom } from "./date-boxes.js";
import { isIconBox, isTicked } from "./drawn-switches.js";
import {
  attribute,
  CELLS,
  closest,
  FIELDS,
  hintOf,
  isShown,
  labelOf,
  labelsOf,
  parentOf,
  textOf,
} from "./elements.js";
import { boxOf, overlapDown, sizeOf } from "./layout.js";
import { markIn } from "./marks.js";
import { textBeside } from "./nearby-text.js";
import {
  boxBesideHelp,
  cellUnder,
  hasRowUnder,
  headsColumn,
  standsUnderFigure,
  valueAcross,
  valueToTheRight,
} from "./placed-values.js";
import { areInitialsOf, isLoneTool, isUnseen, seenTextOf } from "./seen-text.js";
import { isTickable, tickablesIn, tickedIn } from "./ticked-values.js";
import { boxValue, isAction, isFigure, isLoose, isNextCaption, valueFrom } from "./value-pieces.js";
import {
  awaitsValue,
  captionedDropDown,
  fieldValue,
  isNoChoice,
  readValue,
  valueOfFields,
  valueOfLine,
  widgetValue,
} from "./values.js";
import { likeness, PARTLY } from "./words.js";

const BADGE = /^\(?(required|optional|mandatory)\)?$/i;
const TOTAL = /total|\bsum|balance|gesamt/i;
const HELP = /help|hint|description/i;

// In a list of pairs, the other half of a caption's line is its value even when it is blank.
function isEmptyPartner(part, caption) {
  const line = caption.parentElement;
  const isPair = (it) =>
    it?.localName === line.localName && it.children.length === line.children.length;
  const isAmongPairs = () => [line.previousElementSibling, line.nextElementSibling].some(isPair);
  // An icon may stand before the two.
  const isPartner = [2, 3].includes(line?.children.length) && part === line.lastElementChild;
  if (textOf(part) || !line || closest(part, "label")) return false;
  const isGridCell =
    getComputedStyle(line).display === "grid" &&
    part === caption.nextElementSibling &&
    !part.children.length &&
    overlapDown(boxOf(part), boxOf(caption)) > 0 &&
    part.nextElementSibling?.offsetLeft === caption.offsetLeft;
  return isGridCell || (isPartner && textOf(line) === textOf(caption) && isAmongPairs());
}

const bare = (text) => text.replace(/[\s:?*ⓘ]+$/, "");

// A term may have several descriptions.
function withNextDescriptions(first) {
  const all = [first];
  while (all.at(-1).nextElementSibling?.matches("dd")) all.push(all.at(-1).nextElementSibling);
  const isValue = (it) => isShown(it) && (it === first || !isAction(it));
  return all.filter(isValue).map(boxValue).filter(Boolean).join(", ");
}

function isBeforeField(node) {
  const next = node.nextElementSibling ?? parentOf(node).nextElementSibling;
  const isBare = next?.matches(FIELDS) || (next && !textOf(next));
  return Boolean(isBare) && valueOfFields(next) !== null;
}

// "Required" may also be a value, but then no field follows it.
const isBadgeOfField = (node) =>
  BADGE.test(textOf(node)) && !node.matches?.(`${CELLS}, dd`) && isBeforeField(node);

function isHelp(node, caption) {
  const next = node.nextElementSibling;
  if (!next || next.querySelector("label") || valueOfFields(node) !== null) return false;
  const isSmall = sizeOf(node) < sizeOf(caption) && textOf(node).split(" ").length > 2;
  if (valueOfFields(next) !== null) return isSmall || HELP.test(attribute(node, "class"));
  return isSmall && sizeOf(node) < sizeOf(next) && !next.nextElementSibling && isFigure(next);
}

// A sign, a button, a picture or a line of help, between a caption and its value.
function isInBetween(node, caption) {
  if (/^[:?*]$/.test(textOf(node)) || isBadgeOfField(node)) return true;
  if (isLoose(node) || node.matches(`${CELLS}, dd`) || isEmptyPartner(node, caption)) return false;
  if (!isShown(node) || isUnseen(node, parentOf(node)) || showsOnlyOnHover(node)) return true;
  const isAvatar =
    node.nextSibling && areInitialsOf(node, textOf(node.nextElementSibling ?? node.nextSibling));
  const next = node.nextElementSibling;
  const isToolbar = next && isEditor(next) && node.querySelectorAll("button").length > 3;
  return isAvatar || isToolbar || isLoneTool(node) || isAction(node) || isHelp(node, caption);
}

// A line of totals is blank up to the column that it adds up.
function loneFigureAfter(cell) {
  const cells = [...parentOf(cell).children];
  const filled = cells.slice(cells.indexOf(cell)).filter((it) => textOf(it));
  return TOTAL.test(textOf(parentOf(cell))) && filled.length === 1 && isFigure(filled[0]);
}

const valued = (text, box = null) => ({ text, is_awaited: Boolean(box) && awaitsValue(box) });

// The value in one of the nodes that follow `caption`, or null.
function valueAfter(caption) {
  for (let next = caption.nextSibling; next; next = next.nextSibling) {
    if (isInBetween(next, caption)) continue;
    const inFields = isLoose(next) ? null : valueOfFields(next);
    if (inFields !== null) return valued(inFields);
    if (!isLoose(next) && awaitsValue(next)) return valued(textOf(next), next);
    if (next.matches?.("dd"))
      return { ...valued(withNextDescriptions(next)), is_icon: hasNamelessIcon(next) };
    const isCell = next.matches?.(CELLS) || isEmptyPartner(next, caption);
    if (!isCell && isNextCaption(next, caption)) return valued("");
    if (next.matches?.(CELLS) && !textOf(next) && loneFigureAfter(next)) continue;
    if (textOf(next)) {
      const value = valueFrom(next, caption);
      return { ...valued(""), ...value, text: value.text.replace(/^(:\s*|[-–—] (?=\p{L}))/u, "") };
    }
    const mark = isLoose(next) ? "" : markIn(next) || (isCell ? textOf(next, true) : "");
    if (mark || isCell || next.querySelector?.(FIELDS))
      return { ...valued(mark), is_icon: !mark && hasNamelessIcon(next) };
  }
  return null;
}

// The value that goes with a text which is all caption, or null.
function valueOfCaption(element) {
  const under = cellUnder(element);
  if (under) return { ...valued(cellValue(under), under), has_more_rows: hasRowUnder(under) };
  if (headsColumn(element)) return { ...valued(""), lacks_row: true };
  const isAside = (part) => isBadgeOfField(part) || isAction(part);
  const isOnlyCaption = (box) =>
    [textOf(box), textOf(box, false, isAside), seenTextOf(box)]
      .map(bare)
      .includes(bare(readValue(element)));
  for (let node = element; parentOf(node) && isOnlyCaption(node); node = parentOf(node)) {
    const apart = !node.matches(CELLS) && (valueAcross(node) ?? valueToTheRight(node));
    if (apart) return valued(boxValue(apart), apart);
    if (standsUnderFigure(node)) return valued(textOf(node.previousElementSibling));
    const setting = boxBesideHelp(node);
    if (setting) return valued(valueOfFields(setting) ?? boxValue(setting));
    const value = valueAfter(node);
    if (value) return value;
  }
  return null;
}

// For a text that has the caption and more.
function valueInText(element, caption) {
  const rest = restAfter(caption, element);
  const isOnlyUnseen = rest === "" && readValue(element) !== seenTextOf(element);
  const isBadge = BADGE.test(rest) && (rest.startsWith("(") || isBeforeField(element));
  if (isOnlyUnseen || isBadge || /^[?*ⓘ]$/.test(rest)) return valueOfCaption(element);
  const value = isLongerCaption(element, rest) && valueOfCaption(element);
  if (!value) return valued(rest);
  return isTrimming(rest) ? value : { ...value, caption: bare(textOf(element)) };
}

const isGroupOfTickBoxes = (element) =>
  element.matches("[role=group]") &&
  Boolean(labelOf(element)) &&
  tickablesIn(element).length > 1 &&
  [...element.querySelectorAll(FIELDS)].every(isTickable);

// Its choice may begin with the caption's word, as "Region North" does.
const isListCalled = (element, caption) =>
  element.matches("[role=combobox]") &&
  likeness(textOf(element), caption) === PARTLY &&
  likeness(labelOf(element) || textBeside(element), caption) > PARTLY;

function shownFor(element, caption) {
  const [label] = caption && element.type === "file" && !element.value ? labelsOf(element) : [];
  if (label && !label.contains(element)) return valueFor(label, caption);
  const cell = caption && cellOfSelectedRow(element);
  if (cell) return valued(valueOfFields(cell) ?? cellValue(cell));
  // "Start date" is the first field's own hint, and not the caption of both.
  const isOfLine = caption && !(periodFrom(element) && likeness(hintOf(element), caption));
  if (element.matches(FIELDS)) return valued(isOfLine ? valueOfLine(element) : fieldValue(element));
  if (caption && (isTickable(element) || isIconBox(element)))
    return valued(String(isTicked(element)));
  const held = caption && labelOf(element) ? widgetValue(element) : null;
  const chosen = held ?? captionedDropDown(element)?.choice;
  if (chosen !== undefined) return valued(chosen);
  if (caption && isGroupOfTickBoxes(element)) return valued(tickedIn(element));
  if (caption && isListCalled(element, caption))
    return valued(textOf(element, false, (part) => part !== element && isNoChoice(part, caption)));
  const own = readValue(element);
  const grade = caption ? likeness(own, caption) : 0;
  if (!grade) return { ...valued(cellValue(element), element), is_icon: hasNamelessIcon(element) };
  const value = grade === PARTLY ? valueInText(element, caption) : valueOfCaption(element);
  // A caption for screen readers may be repeated, for the eye, before its value.
  const isRepeated = value?.text.startsWith(`${own} `) && isUnseen(element, parentOf(element));
  if (isRepeated) return { ...value, text: value.text.slice(own.length + 1) };
  return value ?? { ...valued(own), is_caption: grade > PARTLY };
}

// The value that a match stands for, as `{ text, is_awaited }`: its own, or its caption's.
export function valueFor(element, caption) {
  const value = shownFor(element, caption);
  const isUnset = caption && !value.is_caption && isPrompt(value.text, element, caption);
  return isUnset ? valued("") : value;
}
