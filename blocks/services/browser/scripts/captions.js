// The control that a caption stands for, where no markup ties the two together.

import { isDateBox, periodIn } from "./date-boxes.js";
import { isIconBox, knobOf } from "./drawn-switches.js";
import {
  CELLS,
  childrenOf,
  closest,
  controlOfLabel,
  FIELDS,
  faceOf,
  HEADINGS,
  isClear,
  isControl,
  isField,
  isIconMenu,
  isInside,
  isShown,
  isTyped,
  labelOf,
  labelsOf,
  parentOf,
  ROWS,
  roleOf,
  TICKED_ROLES,
  textOf,
  widgetOf,
} from "./elements.js";
import { cellTexts } from "./facts.js";
import { isChoiceBox, togglesIn } from "./field-groups.js";
import {
  ancestorsOf,
  boxesIn,
  boxOf,
  drawnIn,
  hasOwnText,
  outermost,
  overlapAcross,
  overlapDown,
} from "./layout.js";
import { tagsIn } from "./tags.js";
import { holdersOf, likeness, NEARLY, nameLikeness } from "./words.js";

const CAPTIONS = `label, ${HEADINGS}, dt`;
const NO_CAPTIONS =
  "a[href], button:not([aria-expanded=true]), option, [role=option], [role=tab], nav";
const HINT_HEIGHT = 60;
const MOST_BETWEEN = 3; // Such as a hint and a toolbar.

const isSeen = (element) => isShown(element) && boxOf(element).height > 2;
export const isEditor = (element) =>
  element.localName === "iframe"
    ? Boolean(element.contentDocument?.body?.isContentEditable)
    : element.isContentEditable && roleOf(element) === "textbox";

// The day, month and year of a date that is typed in parts.
export const segmentsOf = (element) =>
  drawnIn(element).filter((it) => isSeen(it) && roleOf(it) === "spinbutton");
export const isSegmented = (element) =>
  roleOf(element) === "group" && (segmentsOf(element).length > 2 || isHourAndMinute(element));
const isHourAndMinute = (group) =>
  segmentsOf(group).length === 2 &&
  !group.querySelector("label") &&
  /^\S\S ?: ?\S\S$/.test(textOf(group));

// A button that is drawn as a field: wide, with its value or hint at the start and room after it.
export function isFieldButton(element) {
  const { left, right, width } = boxOf(element);
  if (roleOf(element) !== "button" || width < 120) return false;
  const texts = drawnIn(element)
    .flatMap(childrenOf)
    .filter((it) => it.nodeType === Node.TEXT_NODE && it.data.trim())
    .map(boxOf)
    .filter((it) => it.width);
  const isAtStart = (it) => right - it.right > it.left - left + 40;
  return texts.length ? texts.every(isAtStart) : !element.matches("input");
}

// A drop-down with no caption of its own, between a plain text field and that field's caption.
export function dropDownBefore(field) {
  const suggests = "[role=combobox], [list], [aria-autocomplete], [aria-haspopup], [readonly]";
  if (!isTyped(field) || field.matches(suggests)) return undefined;
  const isOther = (it) => it !== field && isField(it) && isSeen(it);
  const box = ancestorsOf(field)
    .slice(0, 4)
    .find((it) => drawnIn(it).some(isOther));
  const fields = box ? outermost(drawnIn(box).filter((it) => isField(it) && isSeen(it))) : [];
  const before = fields[fields.indexOf(field) - 1];
  if (!before?.matches("select, [role=combobox]")) return undefined;
  const [own, other] = [boxOf(field), boxOf(before)];
  const isNamed = labelOf(before) && ![labelOf(field), textOf(before)].includes(labelOf(before));
  const inOrder = drawnIn(box);
  const hasTextBetween = inOrder
    .slice(inOrder.indexOf(before), inOrder.indexOf(field))
    .some((it) => hasOwnText(it) && isSeen(it) && !isInside(it, before));
  const isBeside = overlapDown(own, other) > 0 && own.left - other.right < 30;
  return isBeside && !isNamed && !hasTextBetween ? before : undefined;
}

// For each purpose, the kinds of control to look for in a box, from the likeliest.
const KINDS = {
  fill: [isEditor, isSegmented, isTyped, (it) => it.hasAttribute("aria-haspopup"), isFieldButton],
  check: [(it) => TICKED_ROLES.includes(roleOf(it)), knobOf, isIconBox],
  select: [
    (it) => it.matches("select, [role=combobox]"),
    (it) => it.matches("[aria-haspopup], [role=listbox], [role=radiogroup]") || isTyped(it),
    isFieldButton,
    isControl,
  ],
  upload: [(it) => it.type === "file" && !it.webkitdirectory, isControl],
};

const isGroupFor = (box, purpose) =>
  (purpose === "select" && (isChoiceBox(box) || togglesIn(box).length > 1)) ||
  (purpose === "fill" && isDateBox(box));

const isBesideTags = (it) => it.matches("input") && isTyped(it) && tagsIn(it).length > 0;

function controlIn(box, purpose) {
  if (isGroupFor(box, purpose)) return box;
  const period = purpose === "fill" && periodIn(box);
  if (period) return period[0];
  const menus = drawnIn(box).filter(isIconMenu);
  const inner = drawnIn(box).filter(
    (it) =>
      (isSeen(it) || it.type === "file") &&
      roleOf(it) !== "columnheader" &&
      !it.matches("input[role~=presentation]") &&
      !menus.some((menu) => isInside(it, menu)),
  );
  // Beside tags, the input may have no width, and a tag's cross is all that looks clickable.
  const keeper = purpose === "select" && drawnIn(box).find(isBesideTags);
  if (keeper && !inner.some(isField)) return widgetOf(keeper);
  for (const isKind of KINDS[purpose]) {
    const found = outermost(inner.filter(isKind));
    if (found.length) return found.length === 1 ? found[0] : null;
  }
  return undefined;
}

// Editors and drop zones have names of their own, such as "Editing area", which nobody sees.
function isCaptioned(control, box, caption) {
  if (caption.matches("label:not([for])") && caption.nextElementSibling === control) return false;
  if (!isEditor(control) && control.type !== "file" && isField(control)) {
    const isLabelled = [...(control.labels ?? [])].some((it) => !isInside(caption, it));
    if (
      isLabelled ||
      (control.hasAttribute("aria-labelledby") &&
        !isSegmented(control) &&
        !textOf(control) &&
        labelOf(control))
    )
      return true;
  }
  const isBefore = (it) => it.compareDocumentPosition(control) === Node.DOCUMENT_POSITION_FOLLOWING;
  const standsApart = (it) => isPlainField(control) || it.matches(HEADINGS);
  return drawnIn(box).some(
    (it) => it.matches(CAPTIONS) && isSeen(it) && textOf(it) && isBefore(it) && standsApart(it),
  );
}
const isPlainField = (control) => control.type !== "file" && isField(control) && !isEditor(control);

const firstPartOf = (box) =>
  childrenOf(box).find(
    (it) => it.matches?.(FIELDS) || (it.nodeType !== Node.COMMENT_NODE && textOf(it)),
  );

// Whether a tick box stands before these words, which are among the first of its line.
export function leadsRow(box, words) {
  const row = ancestorsOf(box).find((it) => likeness(textOf(it), words));
  const texts = row ? drawnIn(row).filter((it) => hasOwnText(it) && isSeen(it)) : [];
  const name = texts.slice(0, 2).find((it) => likeness(textOf(it), words));
  return Boolean(name) && boxOf(faceOf(box)).left < boxOf(name).left;
}

// The one tick box of the row that begins with these words.
function boxOfRow(caption) {
  const row = closest(caption, ROWS);
  const isTickBox = (it) =>
    (TICKED_ROLES.includes(roleOf(it)) || isIconBox(it)) && isShown(faceOf(it));
  const isItsName =
    row &&
    !closest(caption, "thead, th, [role=columnheader]") &&
    cellTexts(row).slice(0, 2).includes(textOf(caption));
  const boxes = isItsName ? outermost(drawnIn(row).filter(isTickBox)) : [];
  const isFirst = boxes.length === 1 && boxOf(faceOf(boxes[0])).left < boxOf(caption).left;
  return isFirst ? boxes[0] : null;
}

// A row's name may label the box that selects the row, and stand before the cell with its field.
export function cellOfSelectedRow(box) {
  const [cell, named] = [box, labelsOf(box)[0]].map((it) => closest(it, CELLS));
  const isFirst = cell && named && !cell.previousElementSibling && !textOf(cell);
  const next = isFirst && cell.nextElementSibling === named ? named.nextElementSibling : null;
  return box.type === "checkbox" && next?.querySelector(FIELDS) ? next : null;
}

export function showsOnlyOnHover(box) {
  const texts = drawnIn(box).filter((it) => hasOwnText(it) && isShown(it));
  const hasField = drawnIn(box).some((it) => it.matches(FIELDS) && isClear(it));
  return texts.length > 0 && !hasField && isClear(parentOf(box)) && !texts.some(isClear);
}

// One that shares its line and its box with these words alone.
function tickBoxBefore(words, [first, ...rest]) {
  if (!first || first === words || textOf(first) || rest[0] !== words) return null;
  const isLevel = overlapDown(boxOf(first), boxOf(words)) > 0;
  const isOnlyOne = rest.every((it) => controlIn(it, "check") === undefined);
  const control = isLevel && isOnlyOne ? controlIn(first, "check") : null;
  return control && !labelsOf(control).some((it) => textOf(it)) ? control : null;
}

// Like "Leave empty", at the end of the line that a caption has over its field.
function isTickBoxAtFarEnd(box, caption) {
  const fields = drawnIn(box).filter((it) => it.matches(FIELDS));
  const [own, words] = [boxOf(box), boxOf(caption)];
  const isApart = overlapDown(own, words) > 0 && own.left - words.right > HINT_HEIGHT;
  return fields.length === 1 && fields[0].type === "checkbox" && Boolean(textOf(box)) && isApart;
}

function controlAfter(caption, purpose) {
  const hidden = controlOfLabel(closest(caption, "label"));
  const cell = hidden && purpose !== "check" && cellOfSelectedRow(hidden);
  if (cell) return controlIn(cell, purpose);
  const group = ancestorsOf(hidden ?? caption)
    .slice(0, hidden ? 4 : 1)
    .find((box) => isGroupFor(box, purpose));
  const isOption =
    hidden?.type === "radio" && hidden.labels.length === 1 && isInside(caption, group);
  const leadsGroup = group && firstPartOf(group) === caption && !hidden;
  if (group && !isOption && (hidden || leadsGroup || purpose === "fill")) return group;
  if (hidden && isSeen(hidden) && hidden.matches(FIELDS) && !closest(hidden, "[aria-hidden=true]"))
    return null;
  if (purpose === "fill" && hidden?.matches("button[aria-haspopup]") && isSeen(hidden))
    return hidden;
  if (hidden?.matches(FIELDS) && isInside(hidden, closest(caption, "label")))
    return controlIn(closest(caption, "label"), purpose);
  // A small button inside a label, such as its help, is not what the label stands for.
  const label = closest(caption, "label");
  const isWhole = label && textOf(label) === textOf(caption) && !drawnIn(label).some(isField);
  const start = isWhole && purpose !== "check" ? label : caption;
  let between = 0;
  for (let node = start, depth = 0; parentOf(node) && depth < 5; node = parentOf(node), depth++) {
    if (purpose === "check" && node.matches(ROWS)) break; // The next row's box is not this one's.
    const siblings = boxesIn(parentOf(node));
    const leading = purpose === "check" && tickBoxBefore(node, siblings);
    if (leading) return leading;
    for (const box of siblings.slice(siblings.indexOf(node) + 1)) {
      if (label && isInside(box, label) && showsOnlyOnHover(box)) continue;
      const control = controlIn(box, purpose);
      const isToolbar = purpose === "fill" && !control && box.querySelector("button");
      // A tick box may have a sentence of its own under a short caption.
      const isOnlyOne = purpose === "check" && parentOf(node).querySelectorAll(FIELDS).length === 1;
      if (control) return isCaptioned(control, box, caption) && !isOnlyOne ? null : control;
      if (control === null && !isToolbar) return null;
      if (purpose !== "check" && isTickBoxAtFarEnd(box, node)) continue;
      const isOther =
        box.matches(CAPTIONS) ||
        boxOf(box).height > HINT_HEIGHT ||
        drawnIn(box).some((it) => (isField(it) || it.matches("table")) && isSeen(it));
      if ((isOther && !isToolbar) || (textOf(box) && ++between > MOST_BETWEEN)) return null;
    }
    if (siblings.slice(0, siblings.indexOf(node)).some((box) => textOf(box).length > 1)) break;
  }
  return null;
}

// The controls that stand after a caption with exactly these words.
export function captioned(words, purpose, elements) {
  const holders = holdersOf(words, elements);
  const saysIt = (node) => nameLikeness(textOf(node), words) >= NEARLY;
  const captions = holders.filter(
    (it) => saysIt(it) && (controlOfLabel(it) || !closest(it, NO_CAPTIONS)),
  );
  const after = captions.map((it) => controlAfter(it, purpose)).filter(Boolean);
  if (after.length) return [...new Set(after)];
  if (purpose === "check")
    return [...new Set(holders.filter(saysIt).map(boxOfRow).filter(Boolean))];
  const isLedByIt = (box) =>
    firstPartOf(box)?.nodeType === Node.TEXT_NODE && saysIt(firstPartOf(box));
  return holders.filter((box) => isLedByIt(box) && isGroupFor(box, purpose));
}

// Right over the field, or right before it.
export function standsAt(caption, field) {
  const [own, its] = [boxOf(caption), boxOf(field)];
  const isSmall = (gap) => gap >= 0 && gap < HINT_HEIGHT / 2;
  const isOver = isSmall(its.top - own.bottom) && overlapAcross(own, its) > 0;
  const isBefore = isSmall(boxOf(widgetOf(field)).left - own.right) && overlapDown(own, its) > 0;
  return isField(field) && (isOver || isBefore);
}

// The fields on the line that follows a caption, if nothing but the rest of its own line is between.
function fieldsUnder(caption) {
  const inOrder = drawnIn(document.body);
  const later = inOrder.slice(inOrder.indexOf(caption) + 1).filter((it) => !isInside(it, caption));
  const isFilled = (node) => node.matches?.(FIELDS) || node.textContent.trim();
  const beginsWithText = (it) => childrenOf(it).find(isFilled)?.nodeType === Node.TEXT_NODE;
  const isBelow = (it) => isSeen(it) && overlapDown(boxOf(it), boxOf(caption)) <= 0;
  const first = later.find(
    (it) => (isField(it) && isSeen(it)) || (beginsWithText(it) && isBelow(it)),
  );
  const gap = first && boxOf(first).top - boxOf(caption).bottom;
  if (!first || !isField(first) || gap < 0 || gap > HINT_HEIGHT) return [];
  return later.filter(
    (it) => isField(it) && isSeen(it) && overlapDown(boxOf(it), boxOf(first)) > 0,
  );
}

// As in a table that has a row for captions and the next for their fields.
function fieldUnder(caption, purpose) {
  const own = boxOf(caption);
  const line = fieldsUnder(caption);
  const startsLine = line.length && own.left < boxOf(line[0]).left;
  const field = line.find((it) => overlapAcross(boxOf(it), own) > 0) ?? (startsLine && line[0]);
  const suits = field && (purpose === "fill" ? isTyped(field) : field.matches("select"));
  return suits && !labelOf(field) ? field : null;
}

// The fields with no label that only their place ties to these words.
export function placedUnder(words, purpose, elements) {
  const captions = holdersOf(words, elements).filter(
    (it) =>
      nameLikeness(textOf(it), words) >= NEARLY && !closest(it, "button, thead, [role=tab], nav"),
  );
  return [...new Set(captions.map((it) => fieldUnder(it, purpose)).filter(Boolean))];
}

// A heading such as "Add a comment" over a part whose one field is for a long text.
export function textAreasUnder(words, elements) {
  const fieldsIn = (box) => (box ? drawnIn(box).filter((it) => isField(it) && isSeen(it)) : []);
  return elements
    .filter((it) => it.matches(HEADINGS) && isSeen(it) && likeness(textOf(it), words) >= NEARLY)
    .map((heading) => fieldsIn(heading.nextElementSibling))
    .filter((fields) => fields.length === 1 && fields[0].matches("textarea"))
    .flat();
}

// The texts that may be the caption of a radio button's group.
export function groupCaptions(radio) {
  const box = ancestorsOf(radio).slice(0, 5).find(isChoiceBox);
  if (!box) return [];
  const lead = firstPartOf(box);
  const isCaption = !lead.matches?.(FIELDS) && !lead.querySelector?.(FIELDS);
  return [...(isCaption ? [textOf(lead).replace(/[\s:*]+$/, "")] : []), ...captionsBefore(box)];
}

// The texts that may be an element's caption, nearest first.
export function captionsBefore(element) {
  const own = element.matches("body") && frameElement ? frameElement : element;
  const inOrder = drawnIn(own.ownerDocument.body);
  const isPart = (it) =>
    closest(it, "a[href], button, [role=button], [role=toolbar], [role=menubar]");
  const before = inOrder
    .slice(0, inOrder.indexOf(own))
    .filter((it) => hasOwnText(it) && isSeen(it) && !isPart(it) && !isInside(own, it))
    .reverse();
  const marked = before.slice(0, 12).filter((it) => closest(it, CAPTIONS));
  const texts = [...marked.slice(0, 1), ...before.slice(0, 3)].map((it) => textOf(it));
  return [...new Set(texts.map((text) => text.replace(/[\s:*]+$/, "")))].filter(
    (text) => text && text.length < 60,
  );
}
