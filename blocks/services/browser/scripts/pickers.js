// For the recorder: which field a click belongs to, and what it chooses there.

import { calendarButtonBeside, dayAt } from "./calendars.js";
import { isFieldButton, isSegmented } from "./captions.js";
import { floatsAbove, inPopUps, isNew, offeredBy, standInFor } from "./choices.js";
import { hasClock } from "./clocks.js";
import { periodFrom } from "./date-boxes.js";
import {
  CELLS,
  childrenOf,
  closest,
  elementsIn,
  FIELDS,
  isClickable,
  isInside,
  isShown,
  isTyped,
  labelsOf,
  parentOf,
  TABLES,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { elementNumbered } from "./facts.js";
import { ancestorsOf, boxOf, drawnIn, hasOwnText, lookOf } from "./layout.js";
import { looseLabelOf } from "./nearby-text.js";
import { meaning } from "./recorder.js";
import { seenTextOf } from "./seen-text.js";
import { crossOf, tagNames, tagsIn } from "./tags.js";
import { areOneAndTheSame } from "./ties.js";
import { valueOfLine } from "./values.js";

const PICKERS = "[role=combobox]:not(select), [aria-haspopup=listbox], input[readonly]";
const WIDGET_HEIGHT = 110;

// What is drawn of a field: for a hidden `<select>`, the box that stands in for it.
function faceOfPicker(field) {
  const standIn = field.localName === "select" && standInFor(field);
  return standIn ? elementNumbered(standIn.number) : widgetOf(field);
}

const isPartOf = (element, field) =>
  isInside(element, faceOfPicker(field)) ||
  (field.matches(PICKERS) && isInside(element, closest(field, "label"))) ||
  (field.matches("input") && isInside(element, calendarButtonBeside(field)));

// A button that has a caption and is drawn as a field may say only that it opens something.
const isCaptionedOpener = (it) =>
  it.matches("button:is([aria-expanded], [aria-haspopup])") &&
  isFieldButton(it) &&
  Boolean(labelsOf(it).length || looseLabelOf(it));
// One with no role at all has an arrow, or keeps its choice in a field that is not seen.
const hasArrow = (it) =>
  it.matches("div[tabindex='0']:not([role]):has([class*=arrow])") && isClickable(it);
const isUnmarkedList = (it) =>
  (it.matches("[tabindex]:has(> select, > [type=hidden])") || hasArrow(it)) &&
  ![...it.querySelectorAll(FIELDS)].some(isShown) &&
  Boolean(looseLabelOf(it));
const opensChoices = (it) =>
  it.matches(PICKERS) || isSegmented(it) || isCaptionedOpener(it) || isUnmarkedList(it);

function fieldAround(element) {
  const boxes = [element, ...ancestorsOf(element).slice(0, 8)].filter(
    (it) => boxOf(it).height < WIDGET_HEIGHT,
  );
  // From the inside out, since another field's options may be many.
  const scopes = [...boxes, boxes.length && parentOf(boxes.at(-1))].filter(Boolean);
  const near = [...new Set(scopes.flatMap((it) => drawnIn(it).slice(0, 400)))];
  const isReplaced = (it) => it.localName === "select" && it.labels.length && standInFor(it);
  const wrapsDateField = (it) => it.matches("[aria-haspopup=dialog]:has(input[type=text])");
  const isPicker = (it) => isShown(it) && opensChoices(it) && !wrapsDateField(it);
  const isText = (it) =>
    it.matches("input") && isTyped(it) && isShown(it) && it.type !== "password";
  return [isReplaced, isPicker, isText]
    .map((is) => near.find((it) => is(it) && isPartOf(element, it)))
    .find(Boolean);
}

export function pickerAround(element) {
  const field = fieldAround(element);
  if (!field) return null;
  return {
    ...meaning(field),
    is_typed_as_shown: !field.readOnly && !isInside(element, faceOfPicker(field)),
    is_picker: field.matches("select") || opensChoices(field),
  };
}

// One of several choices has a cross beside its name, which takes it away.
const withoutButtons = (tag) =>
  childrenOf(tag)
    .filter((it) => it.nodeType === Node.TEXT_NODE)
    .map((it) => tidy(it.data.replace(/[×✕✖⨯]/g, "")))
    .join("");

export function choicesShown(field) {
  if (field.localName === "select") return [...field.selectedOptions].map((it) => it.label.trim());
  if (isSegmented(field)) return [textOf(field)];
  if (periodFrom(field)) return [valueOfLine(field)];
  const texts = drawnIn(widgetOf(field)).filter((it) => hasOwnText(it) && isShown(it));
  return [field.value, ...texts.map((it) => textOf(it)), ...texts.map(withoutButtons)].filter(
    Boolean,
  );
}

// Null if the element is neither that field nor in what it has opened.
export function partOfPicker(element, fieldNumber) {
  const field = elementNumbered(fieldNumber);
  if (!field?.isConnected) return null;
  // A grid may place its rows freely, and what a search finds there is no option.
  const popup = isNew(element) ? floatsAbove(closest(element, TABLES) ?? element) : null;
  const isInPopup =
    Boolean(closest(element, "[role=option]")) || Boolean(popup && !isInside(field, popup));
  if (!isInPopup && !isPartOf(element, field)) return null;
  const day = isInPopup ? dayAt(element) : null;
  const isForMoment = day !== null || (isInPopup && hasClock(inPopUps()));
  const options = isForMoment ? [] : offeredBy(field);
  const holds = (it) =>
    isInside(element, it) || (isInside(it, element) && textOf(element) === textOf(it));
  const isOption =
    isInPopup && !isTyped(element) && !closest(element, "button:not([role]), form button");
  const option = isOption && options.find(holds);
  return {
    is_in_popup: isInPopup && (isForMoment || Boolean(option) || isTyped(element)),
    is_for_moment: isForMoment,
    day,
    option: option ? seenTextOf(option) || textOf(option) : "",
    offered: options.map((it) => textOf(it)),
    tags: tagNames(field),
    is_on_cross: tagsIn(field).some((it) => isInside(element, crossOf(it))),
  };
}

export function sharesWidgetWith(clicked, number) {
  const field = elementNumbered(number);
  const box = ancestorsOf(field)
    .slice(0, 4)
    .find((it) => isInside(clicked, it));
  return isInside(clicked, field) || box?.querySelectorAll("[type=file]").length === 1;
}

// In a row that is clickable as a whole. A command or a state would repeat, or stand out.
function isPlainTextOf(cell, element) {
  if (!cell.matches(CELLS) || !isClickable(cell) || textOf(cell) !== textOf(element)) return false;
  const row = parentOf(cell);
  const x = elementsIn(row).indexOf(cell);
  const texts = elementsIn(parentOf(row))
    .flatMap((it) => elementsIn(it)[x] ?? [])
    .map((it) => textOf(it));
  const varies = new Set(texts).size > Math.min(2, texts.length - 1);
  const isPlain = elementsIn(row).some(
    (it) => it !== cell && textOf(it) && lookOf(it) === lookOf(cell),
  );
  return isInside(element, cell) && varies && isPlain;
}

// A twin link to the same address, a text's cell, or the hidden `<select>` that a widget stands in for.
export function doesTheSameAs(element, number, purpose) {
  const other = elementNumbered(number);
  if (purpose === "click")
    return isPlainTextOf(other, element) || areOneAndTheSame([{ element }, { element: other }]);
  const standIn = purpose === "select" && other.localName === "select" && standInFor(other);
  return Boolean(standIn) && isInside(element, elementNumbered(standIn.number));
}
