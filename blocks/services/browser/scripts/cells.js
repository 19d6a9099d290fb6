// The value that a cell shows, in words, in its fields or as a picture.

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
} from "./elements.js";
import { optionName } from "./field-groups.js";
import { drawnIn } from "./layout.js";
import { markIn } from "./marks.js";
import { BOTH_STATES, columnOf } from "./nearby-text.js";
import { seenTextOf } from "./seen-text.js";
import { TICK_BOXES } from "./ticked-values.js";
import { readValue } from "./values.js";

const CHOICES = `${TICK_BOXES}, [role=radio], [aria-pressed]`;
const VALUE_FIELDS = "select, textarea, input:not([type=password], [type=file], [role=combobox])";
export const UNIT = /^(\p{Sc}|%|[A-Z]{3}|\p{Ll}{1,3}\.?)$/u;
const AMOUNT = /^[\d.,' \p{Sc}]+$/u;
const CENTS_APART = /^(\D{0,4}[\d.,']*\d) ([.,]\d\d\D{0,4})$/;

export function cellValue(cell) {
  const text = seenTextOf(cell) || (textOf(cell) && (iconNameIn(cell) || textOf(cell)));
  const hasControls = cell.querySelector(`${FIELDS}, ${CHOICES}`);
  const held = hasControls ? (chosenAmong(cell, text) ?? heldByFields(cell, text)) : null;
  if (held !== null) return held;
  if (AMOUNT.test(text)) return signOf(cell) + text.replace(CENTS_APART, "$1$2");
  if (text) return ratingIn(cell, text) || inFull(text, cell);
  const field = [...cell.querySelectorAll(FIELDS)].find(
    (it) => isShown(it) && it.type !== "password",
  );
  const filled = field && (roleOf(field) === "button" ? nameOf(field) : readValue(field));
  return (
    filled ||
    stateIn(cell) ||
    textOf(cell, true) ||
    markIn(cell) ||
    iconNameIn(cell) ||
    styledWordsIn(cell)
  );
}

// Null unless the cell's words are only the options of its buttons, or the sides of its switch.
function chosenAmong(cell, text) {
  const choices = [...cell.querySelectorAll(CHOICES)].filter((it) => isShown(faceOf(it)));
  const isOn = (it) => it.matches(":checked, [aria-checked=true], [aria-pressed=true]");
  const nameOfChoice = (it) => (it.matches("input") ? optionName(it) : textOf(it));
  if (!text || !choices.length) return null;
  if (choices.length === 1) {
    const isSwitch = BOTH_STATES.test(text) || text === columnOf(cell);
    return isSwitch && choices[0].matches("input") ? String(isOn(choices[0])) : null;
  }
  const bare = (words) => words.replaceAll(" ", "");
  if (bare(choices.map(nameOfChoice).join("")) !== bare(text)) return null;
  return choices.filter(isOn).map(nameOfChoice).join(", ");
}

// Null unless all that stands beside its fields is a label, a button or a unit.
function heldByFields(cell, text) {
  const holdsValue = (it) => isShown(it) && !it.matches(TICK_BOXES) && roleOf(it) !== "button";
  const fields = [...cell.querySelectorAll(VALUE_FIELDS)].filter(holdsValue);
  const values = fields.filter((it) => it.offsetWidth > 2).map(readValue);
  const isTool = (part) => part.matches("button, label, [role=button], a[href^='#']");
  const rest = text && textOf(cell, false, isTool);
  if (!values.some(Boolean) || (rest && !UNIT.test(rest))) return null;
  return [...values, rest].filter(Boolean).join(" ");
}

const styledBefore = (element) => getComputedStyle(element, "::before").content;
const signOf = (cell) => (drawnIn(cell).some((it) => /^"[-−]/.test(styledBefore(it))) ? "-" : "");

// Words that only the style sheet writes. A narrow table's captions are written that way too.
function styledWordsIn(cell) {
  const written = drawnIn(cell).slice(1).filter(isShown).map(styledBefore);
  return written.flatMap((it) => it.match(/^"(\p{L}{2}[\p{L} ]*)"$/u)?.[1] ?? []).join(" ");
}

// All five stars are drawn, however many are lit.
function ratingIn(cell, text) {
  const picture = /^[★☆ ]+$/.test(text) && cell.querySelector("[aria-label]");
  return picture ? attribute(picture, "aria-label") : "";
}

// A text that the page has cut short, or in two for cutting, may be whole in its tooltip.
function inFull(text, cell) {
  const start = text.match(/^(.+?) ?\[?(…|\.\.\.)\]?$/)?.[1];
  const titles = [cell, ...cell.querySelectorAll("[title]")].map((it) => attribute(it, "title"));
  const isLonger = (title) => start && title.startsWith(start) && title.length > start.length;
  const isJoined = (title) =>
    title.length === text.length - 1 && title.replaceAll(" ", "") === text.replaceAll(" ", "");
  return titles.find((title) => isLonger(title) || isJoined(title)) ?? text;
}

// A switch or a bar that a script draws.
function stateIn(cell) {
  const bar = cell.querySelector("progress[value], meter[value]");
  if (bar) return attribute(bar, "value");
  const widget = [...cell.querySelectorAll("[aria-checked], [aria-valuenow]")].find(isShown);
  return widget ? attribute(widget, "aria-checked") || attribute(widget, "aria-valuenow") : "";
}

// What an icon says when it is pointed at, unless it is there to be clicked.
function iconNameIn(cell) {
  const icons = [...cell.querySelectorAll(":is(i, span, div):is([title], [aria-label])")];
  return icons
    .filter((it) => isShown(it) && !isControl(it) && !closest(it, "a, button, [role=button]"))
    .map((it) => attribute(it, "aria-label") || attribute(it, "title"))
    .join(", ");
}
