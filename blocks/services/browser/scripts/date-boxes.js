// A date in three plain fields, such as lists, or a period in two.

import { PARTS } from "./date-formats.js";
import { attribute, CELLS, closest, hintOf, isTyped, labelOf, textOf } from "./elements.js";
import { describe } from "./facts.js";
import { fieldsIn, TIME } from "./field-groups.js";
import { ancestorsOf } from "./layout.js";

const isNumber = (option) => /^\d+\.?$/.test(option.label.trim());

// The options that are a value, without the one that asks for it.
function valuesOf(list) {
  const numbers = [...list.options].filter(isNumber);
  return numbers.length ? numbers : [...list.options].slice(list.options.length === 13 ? 1 : 0);
}

function partOf(field) {
  if (field.matches("select")) {
    const values = valuesOf(field);
    if (values.every(({ label }) => /^\d{4}$/.test(label.trim()))) return "year";
    if (values.length === 12) return "month";
    return values.length >= 28 && values.length <= 31 ? "day" : undefined;
  }
  const hints = isTyped(field) ? [hintOf(field), labelOf(field), attribute(field, "title")] : [];
  // "Days" may be those of a period.
  const isCalled = (part) => hints.some((it) => /^\S+(?<!s)$/.test(it) && PARTS[part].test(it));
  return Object.keys(PARTS).find(isCalled);
}

function partsIn(box) {
  const fields = fieldsIn(box);
  if (fields.length !== 3) return null;
  const { year, month, day } = Object.fromEntries(fields.map((it) => [partOf(it), it]));
  return year && month && day ? { year, month, day } : null;
}

export const isDateBox = (box) => Boolean(partsIn(box));

// The date's caption may be tied to its first part.
export function dateBoxAround(field) {
  const box = ancestorsOf(field).slice(0, 4).find(isDateBox);
  return box ? describe(box) : null;
}

// The field for one part of a date. For a list, also the place of the option for that number.
export function datePart(box, part, number) {
  const field = partsIn(box)[part];
  const isIt = (option, at) =>
    part === "month" ? at + 1 === number : parseInt(option.label, 10) === number;
  const option = field.matches("select") ? valuesOf(field).find(isIt) : null;
  return { field: describe(field), index: option?.index ?? null };
}

// As 2027-3-31, or empty.
export function dateIn(box) {
  const { year, month, day } = partsIn(box) ?? {};
  if (!year) return "";
  const numberIn = (field) => parseInt(field.selectedOptions?.[0]?.label ?? field.value, 10) || 0;
  const place = month.options && valuesOf(month).indexOf(month.selectedOptions[0]) + 1;
  return `${numberIn(year)}-${place ?? numberIn(month)}-${numberIn(day)}`;
}

const DAY = /^\d{1,4}[./-]\d\d?[./-]\d{1,4}|^(dd|mm|yyyy)[./-]/i;
const ENDS = [/^(start|from|begin|von)\b/i, /^(end|to|until|bis)\b/i];

const BETWEEN_ENDS = /^(start date)?\P{L}*(to|bis)?\P{L}*(end date)?$/iu;
const DATE_RANGE = /date.?(range|picker|editor)/i;

// The two fields of a box that is for a first and a last day.
export function periodIn(box) {
  const fields = fieldsIn(box);
  if (fields.length !== 2 || !fields.every(isTyped) || !BETWEEN_ENDS.test(textOf(box))) return null;
  const [firstCell, lastCell] = fields.map((it) => closest(it, CELLS));
  const isForTime = (it) => it.type === "time" || TIME.test(it.value || hintOf(it));
  if (firstCell !== lastCell || fields.some(isForTime)) return null;
  const isEnd = (it, at) =>
    it.type === "date" || DAY.test(it.value || hintOf(it)) || ENDS[at].test(hintOf(it));
  const isMarked = [box, ...box.querySelectorAll("[class]")].some((it) =>
    DATE_RANGE.test(attribute(it, "class")),
  );
  return fields.every(isEnd) || isMarked ? fields : null;
}

// The two fields of the period that begins with this one, or null.
export function periodFrom(field) {
  const fields = ancestorsOf(field).slice(0, 6).map(periodIn).find(Boolean);
  return fields?.[0] === field ? fields : null;
}

export function endOfPeriod(field) {
  const period = periodFrom(field);
  return period && describe(period[1]);
}
