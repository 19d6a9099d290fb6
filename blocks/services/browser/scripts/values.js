// The value that a field holds, or that a box shows.

import {
  attribute,
  closest,
  DROP_DOWNS,
  FIELDS,
  faceOf,
  isInside,
  isShown,
  labellersOf,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { fieldsAfter, optionName } from "./field-groups.js";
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

// The drop-down that an element is in, if that holds its caption as well as its choice.
export function captionedDropDown(element) {
  const box = closest(element, DROP_DOWNS);
  const [caption] = box ? labellersOf(box) : [];
  const hasChoice = box && attribute(box, "aria-labelledby").includes(" ");
  if (!caption || !hasChoice || !isInside(caption, box)) return null;
  return { caption: textOf(caption), choice: textOf(box, false, (part) => part === caption) };
}

// A value may be in parts, such as a prefix and a number, or an amount and its currency.
export function valueOfLine(first) {
  const parts = first.matches(TICK_BOXES) ? [first] : [first, ...fieldsAfter(first)];
  return parts.map(fieldValue).filter(Boolean).join(" ");
}

// What the fields in a box hold, or null if it has none.
export function valueOfFields(box) {
  const fields = drawnIn(box).filter((it) => it.matches(FIELDS) && isShown(faceOf(it)));
  if (fields.length < 2 || !fields.every((it) => it.matches(TICK_BOXES)))
    return fields.length ? valueOfLine(fields[0]) : null;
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

// A field of the type "number" has one format. One like this leaves it to the site.
export const isAmountField = (field) =>
  field.matches("input[inputmode=decimal]:not([type=number])");

// The decimal mark of the page's language, for such a field. Otherwise empty.
export function decimalMarkFor(field) {
  const { lang } = document.documentElement;
  const isKnown = isAmountField(field) && /^[a-z]{2}(-[A-Z]{2})?$/.test(lang);
  return isKnown ? (0.5).toLocaleString(lang)[1] : "";
}
