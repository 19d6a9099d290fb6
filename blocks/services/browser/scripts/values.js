// The value that a field holds, or that a box shows.

import { isEditor, isSegmented } from "./captions.js";
import { isPale } from "./colours.js";
import { periodFrom } from "./date-boxes.js";
import {
  attribute,
  closest,
  DROP_DOWNS,
  FIELDS,
  faceOf,
  isControl,
  isInside,
  isShown,
  labellersOf,
  labelOf,
  parentOf,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { fieldsAfter } from "./field-groups.js";
import { boxOf, drawnIn, hasOwnText, overlapAcross, precedes } from "./layout.js";
import { followsWords, isTickable, TICK_BOXES, tickedIn } from "./ticked-values.js";

export const GAUGES = "progress[value], meter[value], [aria-valuenow]:not(input)";
const TOOLBARS = "[role=toolbar], [class*=toolbar i]";
const PROMPT =
  /^[^\p{L}\p{N}]*($|(please |bitte )?(select|choose|pick|(aus)?wählen|choisi|s[ée]lecc?[it]))/iu;
const REMOVE_SIGNS = /\s*[×✕▾▼]/g;
const LOADING = /^(loading|please wait|wird geladen|chargement|cargando) ?(\.{2,3}|…)$/i;
const STAND_IN = /skeleton|shimmer|spinner/i;

export function readValue(element) {
  if (element.matches("select"))
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element.matches(TICK_BOXES)) return String(element.checked);
  if (element.matches(FIELDS)) return element.value;
  return textOf(element) || textOf(element, true);
}

// The values that stand before an input, each with a button that takes it away.
function tagsOf(field) {
  const removes = (it) => isControl(it) && isShown(it) && !textOf(it).replace(REMOVE_SIGNS, "");
  const buttons = drawnIn(widgetOf(field)).filter((it) => removes(it) && precedes(it, field));
  const tags = new Set(buttons.map(parentOf).filter((it) => !isInside(field, it)));
  return [...tags].map((it) => textOf(it).replace(REMOVE_SIGNS, "").trim()).filter(Boolean);
}

const asksForChoice = ({ selectedOptions: [option] }) =>
  option?.index === 0 && PROMPT.test(option.label) && /^(|0|-1|__None)$/.test(option.value);

// One box may show the hint, in a pale colour, and then the choice.
function isHint(part) {
  const marks = `${attribute(part, "class")} ${attribute(part, "id")}`;
  const isChoice = /selected/i.test(marks) && !isPale(getComputedStyle(part).color);
  return /placeholder/i.test(marks) && !isChoice;
}

export const isNoChoice = (part, caption) =>
  part.matches("label, [aria-live], [role=listbox]") ||
  (hasOwnText(part) && tidy(part.textContent) === caption) ||
  isHint(part);

// The words over an empty field may be its hint. A hidden field or a tooltip shows that they are not.
function liesUnderChoice(field, words) {
  const liesOver = (it) => hasOwnText(it) && overlapAcross(boxOf(it), boxOf(field)) > 0;
  const saysSo = (it) => (it.type === "hidden" && it.value) || attribute(it, "title") === words;
  const box = parentOf(field);
  return drawnIn(widgetOf(field)).some(liesOver) && [box, ...box.children].some(saysSo);
}

// A drop-down that searches shows its choice beside an input that stays empty.
export function fieldValue(field) {
  if (field.matches("select")) return asksForChoice(field) ? "" : readValue(field);
  if (!field.matches("input") || field.matches(TICK_BOXES) || field.value) return readValue(field);
  const tags = tagsOf(field);
  if (tags.length) return tags.join(", ");
  const shown = textOf(widgetOf(field), false, (part) => isNoChoice(part, labelOf(field)));
  const isList = field.matches("[role=combobox], [role=listbox]") || liesUnderChoice(field, shown);
  return isList ? shown.replace(REMOVE_SIGNS, "") : "";
}

// What a widget holds that is no plain field, or null if it is no such widget.
export function widgetValue(element) {
  if (isEditor(element)) return textOf(element.contentDocument?.body ?? element);
  if (isSegmented(element)) return textOf(element).replace(/ ?([./:-]) ?/g, "$1");
  if (element.matches(DROP_DOWNS) && element.matches("[data-placeholder]")) return "";
  if (!element.matches(GAUGES) || textOf(element)) return null;
  const names = ["aria-valuetext", "aria-valuenow", "value"];
  return names.map((name) => attribute(element, name)).find(Boolean);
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
  const period = periodFrom(first);
  if (period) return period.map(fieldValue).filter(Boolean).join(" to ");
  const parts = first.matches(TICK_BOXES) ? [first] : [first, ...fieldsAfter(first)];
  return parts.map(fieldValue).filter(Boolean).join(" ");
}

// What the fields in a box hold, or null if it has none.
export function valueOfFields(box) {
  const isTool = (it) => isInside(closest(it, TOOLBARS), box);
  // A file input is empty, whatever is stored. The name of that may stand before it.
  const isUpload = (it) => it.type === "file" && !it.value && followsWords(it, box);
  const isGaugeBesideWords = (it) => it.matches(GAUGES) && textOf(box) !== textOf(it);
  const holdsValue = (it) =>
    isShown(faceOf(it)) &&
    (it.matches(FIELDS) || widgetValue(it) !== null) &&
    !(isTool(it) || isUpload(it) || isGaugeBesideWords(it));
  const fields = drawnIn(box).filter(holdsValue);
  if (fields.every(isTickable)) return tickedIn(box);
  return widgetValue(fields[0]) ?? valueOfLine(fields[0]);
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
