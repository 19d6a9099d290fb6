// Several plain fields that stand for one value: radio buttons, tick boxes, or the parts of a line.

import {
  childrenOf,
  closest,
  FIELDS,
  faceOf,
  hintOf,
  isShown,
  isTuckedAway,
  isTyped,
  labelOf,
  labelsOf,
  nameOf,
  parentOf,
  textOf,
} from "./elements.js";
import { describe } from "./facts.js";
import { ancestorsOf, boxOf, commonAncestor, drawnIn, overlapDown } from "./layout.js";
import { textBeside } from "./nearby-text.js";

const WIDEST_GAP = 60;
export const TIME = /^(\d\d?|hh):(\d\d|mm)/i;

// A box on another tab of its form still has its values.
export const fieldsIn = (box) =>
  [...box.querySelectorAll(FIELDS)].filter((it) => isShown(faceOf(it)) || !box.checkVisibility());

export function isChoiceBox(box) {
  const fields = fieldsIn(box);
  const isOfGroup = (it) => ["radio", "checkbox"].includes(it.type) && it.name === fields[0].name;
  return fields.length > 1 && fields.every(isOfGroup);
}

// The fields that follow one on its line, with no words of their own, as in "Owner [is] [    ]".
export function fieldsAfter(first) {
  const fields = fieldsIn(closest(first, "tr") ?? parentOf(parentOf(first)) ?? first);
  const found = [];
  for (const next of fields.includes(first) ? fields.slice(fields.indexOf(first) + 1) : []) {
    const last = found.at(-1) ?? first;
    const isLevel = overlapDown(boxOf(next), boxOf(first)) > 0;
    const isOwn = ["", labelOf(first)].includes(labelOf(next)) && !hintOf(next);
    const isEntry = (isTyped(next) || next.matches("select")) && !isTuckedAway(next);
    const isNear = boxOf(next).left - boxOf(last).right < WIDEST_GAP;
    if (!isLevel || !isOwn || !isEntry || !isNear || hasWordsBetween(last, next)) break;
    found.push(next);
  }
  return found;
}

function hasWordsBetween(one, other) {
  const range = new Range();
  range.setStartAfter(one);
  range.setEndBefore(other);
  const isWords = (node) => node.nodeType === Node.TEXT_NODE && /[\p{L}\p{N}]/u.test(node.data);
  return drawnIn(commonAncestor([one, other]))
    .filter(isShown)
    .flatMap(childrenOf)
    .some((node) => isWords(node) && range.intersectsNode(node));
}

export function textFieldAfter(list) {
  const fields = list.matches("select") ? fieldsAfter(list).filter(isTyped) : [];
  return fields.length === 1 ? describe(fields[0]) : null;
}

// One caption may serve a field for the day and one for the time.
export function timeFieldAfter(field) {
  const box = ancestorsOf(field)
    .slice(0, 3)
    .find((it) => fieldsIn(it).length > 1);
  const [first, second, ...others] = box ? fieldsIn(box) : [];
  if (first !== field || others.length || field.type === "datetime-local") return null;
  const isTime = second.type === "time" || TIME.test(second.value || hintOf(second));
  const name = labelOf(second) || textBeside(second);
  const isCalledTime = /^time\W*$/i.test(name || hintOf(second));
  const hasNoOwnName = !name || name === (labelOf(field) || textBeside(field));
  return isTyped(second) && (isCalledTime || (isTime && hasNoOwnName)) ? describe(second) : null;
}

export const isPlainChoice = (element) => element.matches("select") || isChoiceBox(element);

// The group's caption may be tied to its first button too.
export function optionName(radio) {
  const label = labelsOf(radio).at(-1);
  return (label && textOf(label)) || nameOf(radio) || textBeside(radio);
}

// Buttons in a row of which one stays pressed, if the box has nothing else.
export function togglesIn(box) {
  const buttons = [...box.querySelectorAll("[aria-pressed]")].filter(isShown);
  const areAll = buttons.map((it) => textOf(it)).join(" ") === textOf(box);
  return areAll && textOf(box) ? buttons : [];
}

export function choicesIn(box) {
  const toggles = togglesIn(box).map((it) => ({
    ...describe(it),
    is_chosen: it.ariaPressed === "true",
  }));
  if (toggles.length > 1) return toggles;
  const choices = isChoiceBox(box) ? fieldsIn(box) : [];
  return choices.map((it) => ({ ...describe(it), name: optionName(it), is_chosen: it.checked }));
}

// What the browser itself offers under a text field.
export const suggestionsOf = (field) => [...(field.list?.options ?? [])].map((it) => it.value);
