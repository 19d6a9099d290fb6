// The value that a field holds, or that a box shows.

import { attribute, FIELDS, faceOf, isShown, textOf, tidy, widgetOf } from "./elements.js";
import { optionName } from "./field-groups.js";
import { drawnIn } from "./layout.js";

export const TICK_BOXES = "[type=checkbox], [type=radio]";
const LOADING = /^(loading|please wait|wird geladen|chargement|cargando) ?(\.{2,3}|…)$/i;
const STAND_IN = /skeleton|shimmer|spinner/i;

export function readValue(element) {
  if (element.matches("select"))
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element.matches(TICK_BOXES)) return String(element.checked);
  if (element.matches(FIELDS)) return element.value;
  return textOf(element) || textOf(element, true);
}

// A drop-down that searches shows its choice beside an input that stays empty.
export function fieldValue(field) {
  if (!field.matches("input[role=combobox]") || field.value) return readValue(field);
  const isNoChoice = (part) =>
    part.matches("label, [aria-live], [role=listbox]") ||
    /placeholder/i.test(`${attribute(part, "class")} ${attribute(part, "id")}`);
  return textOf(widgetOf(field), false, isNoChoice).replace(/\s*[×✕▾▼]/g, "");
}

// What the fields in a box hold, or null if it has none.
export function valueOfFields(box) {
  const fields = drawnIn(box).filter((it) => it.matches(FIELDS) && isShown(faceOf(it)));
  if (fields.length < 2 || !fields.every((it) => it.matches(TICK_BOXES)))
    return fields.length ? fieldValue(fields[0]) : null;
  const ticked = fields.filter((it) => it.checked);
  return ticked.map(optionName).join(", ");
}

// A spinner or a grey bar, where the value is still to come.
export function awaitsValue(box) {
  const text = textOf(box);
  if (text) return LOADING.test(text);
  const standsIn = (it) =>
    it.matches("[role=progressbar]:not([aria-valuenow]), [aria-busy=true]") ||
    STAND_IN.test(attribute(it, "class"));
  return drawnIn(box).some((it) => standsIn(it) && isShown(it));
}
