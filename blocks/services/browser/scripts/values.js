// The value that a field holds, or that a box shows.

import {
  attribute,
  closest,
  FIELDS,
  faceOf,
  isControl,
  isShown,
  nameOf,
  roleOf,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { optionName } from "./field-groups.js";
import { drawnIn } from "./layout.js";
import { markIn } from "./marks.js";
import { columnOf } from "./nearby-text.js";
import { seenTextOf } from "./seen-text.js";

const TICK_BOXES = "[type=checkbox], [type=radio]";
const LOADING = /^(loading|please wait|wird geladen|chargement|cargando) ?(\.{2,3}|…)$/i;
const UNIT = /^(\p{Sc}|%|[A-Z]{3}|\p{Ll}{1,3}\.?)$/u;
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

export function cellValue(cell) {
  const text = seenTextOf(cell) || textOf(cell);
  if (text) return withFields(inFull(text, cell), cell);
  const field = [...cell.querySelectorAll(FIELDS)].find(
    (it) => isShown(it) && it.type !== "password",
  );
  const filled = field && (roleOf(field) === "button" ? nameOf(field) : readValue(field));
  return filled || stateIn(cell) || textOf(cell, true) || markIn(cell) || iconNameIn(cell);
}

// A cell's words may be only the options of its buttons, or the unit after its field.
function withFields(text, cell) {
  if (!cell.querySelector("input")) return text;
  const fields = drawnIn(cell).filter((it) => it.matches(FIELDS) && isShown(faceOf(it)));
  if (fields.length > 1 && fields.every((it) => it.matches(TICK_BOXES)))
    return fields.map(optionName).join(" ") === text ? valueOfFields(cell) : text;
  const [field] = fields;
  if (fields.length !== 1 || !field.matches("input")) return text;
  if (field.matches(TICK_BOXES)) return text === columnOf(cell) ? readValue(field) : text;
  const isUnit = field.matches(":not([type]), [type=text], [type=number]") && UNIT.test(text);
  return isUnit ? field.value && `${field.value} ${text}` : text;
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

// A text that the page has cut short may be whole in its tooltip.
function inFull(text, cell) {
  const start = text.match(/^(.+?) ?\[?(…|\.\.\.)\]?$/)?.[1];
  const titles = start ? drawnIn(cell).map((it) => attribute(it, "title")) : [];
  return titles.find((title) => title.startsWith(start) && title.length > start.length) ?? text;
}

// A switch or a bar that a script draws.
function stateIn(cell) {
  const widget = [...cell.querySelectorAll("[aria-checked], [aria-valuenow]")].find(isShown);
  return widget ? attribute(widget, "aria-checked") || attribute(widget, "aria-valuenow") : "";
}

// What an icon says when it is pointed at, unless it is there to be clicked.
function iconNameIn(cell) {
  const icons = [...cell.querySelectorAll(":is(i, span):is([title], [aria-label])")];
  return icons
    .filter((it) => isShown(it) && !isControl(it) && !closest(it, "a, button, [role=button]"))
    .map((it) => attribute(it, "aria-label") || attribute(it, "title"))
    .join(", ");
}
