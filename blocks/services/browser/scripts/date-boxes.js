// A date in three plain fields: lists, text fields, or some of each.

import { PARTS } from "./date-formats.js";
import { attribute, hintOf, isTyped, labelOf } from "./elements.js";
import { describe } from "./facts.js";
import { fieldsIn } from "./field-groups.js";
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
