// Several plain fields that stand for one value: radio buttons, tick boxes, or a date in three lists.

import {
  childrenOf,
  closest,
  FIELDS,
  faceOf,
  hintOf,
  isShown,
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
const TIME = /^(\d\d?|hh):(\d\d|mm)/i;

// A box on another tab of its form still has its values.
const fieldsIn = (box) =>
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
    const isEntry = isTyped(next) || next.matches("select");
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

export function choicesIn(box) {
  const choices = isChoiceBox(box) ? fieldsIn(box) : [];
  return choices.map((it) => ({ ...describe(it), name: optionName(it), is_chosen: it.checked }));
}

const isNumber = (option) => /^\d+\.?$/.test(option.label.trim());

// The options that are a value, without the one that asks for it.
function valuesOf(list) {
  const numbers = [...list.options].filter(isNumber);
  return numbers.length ? numbers : [...list.options].slice(list.options.length === 13 ? 1 : 0);
}

function dateListsIn(box) {
  const lists = fieldsIn(box).filter((it) => it.matches("select"));
  const year = lists.find((it) => valuesOf(it).every(({ label }) => /^\d{4}$/.test(label.trim())));
  const month = lists.find((it) => it !== year && valuesOf(it).length === 12);
  const day = lists.find(
    (it) => it !== year && valuesOf(it).length >= 28 && valuesOf(it).length <= 31,
  );
  return year && month && day && fieldsIn(box).length === 3 ? { year, month, day } : null;
}

export const isDateBox = (box) => Boolean(dateListsIn(box));

// The list for one part of a date, and the place in it of the option for that number.
export function dateOption(box, part, number) {
  const list = dateListsIn(box)[part];
  const isIt = (option, at) =>
    part === "month" ? at + 1 === number : parseInt(option.label, 10) === number;
  return { list: describe(list), index: valuesOf(list).find(isIt)?.index ?? null };
}

// As 2027-3-31, or empty.
export function dateIn(box) {
  const { year, month, day } = dateListsIn(box) ?? {};
  if (!year) return "";
  const numberIn = (list) => parseInt(list.selectedOptions[0]?.label, 10) || 0;
  const place = valuesOf(month).indexOf(month.selectedOptions[0]) + 1;
  return `${numberIn(year)}-${place}-${numberIn(day)}`;
}

// What the browser itself offers under a text field.
export const suggestionsOf = (field) => [...(field.list?.options ?? [])].map((it) => it.value);
