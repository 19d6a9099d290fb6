// The value that a cell shows, in words, in its fields or as a picture.

import { drawnCode } from "./code-editors.js";
import { isTicked } from "./drawn-switches.js";
import {
  attribute,
  closest,
  FIELDS,
  isClickable,
  isControl,
  isShown,
  nameOf,
  roleOf,
  textOf,
} from "./elements.js";
import { optionName } from "./field-groups.js";
import { drawnIn } from "./layout.js";
import { markIn } from "./marks.js";
import { columnOf } from "./nearby-text.js";
import { seenTextOf } from "./seen-text.js";
import { followsWords, STATED, TICK_BOXES, tickablesIn } from "./ticked-values.js";
import { awaitsValue, fieldValue, readValue } from "./values.js";

const TOOLTIPS = [
  "aria-label",
  "title",
  "data-original-title",
  "data-bs-original-title",
  "data-bs-title",
  "data-tooltip",
];
const ONLY_STATE = /^(on ?off|off ?on|yes ?no|no ?yes|[✓✔])$/i;
const VALUE_FIELDS = "select, textarea, input:not([type=password], [type=file])";
export const UNIT = /^(\p{Sc}|%|[A-Z]{3}|\p{Ll}{1,3}\.?)$/u;
const AMOUNT = /^[\d.,' \p{Sc}]+$/u;
const CENTS_APART = /^(\D{0,4}[\d.,']*\d) ([.,]\d\d\D{0,4})$/;

export function cellValue(cell) {
  const seen = seenTextOf(cell);
  const mayHoldControls = !seen || cell.querySelector(`${FIELDS}, ${STATED}`);
  const held = mayHoldControls ? (chosenAmong(cell, seen) ?? heldByFields(cell, seen)) : null;
  if (held !== null) return held;
  const text = seen || (textOf(cell) && (iconNameIn(cell) || textOf(cell)));
  if (AMOUNT.test(text)) return signOf(cell) + text.replace(CENTS_APART, "$1$2");
  if (text) return ratingIn(cell, text) || inFull(text, cell);
  const button = [...cell.querySelectorAll("input")].find(
    (it) => roleOf(it) === "button" && isShown(it),
  );
  return (
    (button && nameOf(button)) ||
    barIn(cell) ||
    textOf(cell, true) ||
    markIn(cell) ||
    iconNameIn(cell) ||
    styledWordsIn(cell)
  );
}

// Null unless the cell's words are only the options of its buttons, or the sides of its switch.
function chosenAmong(cell, text) {
  const choices = tickablesIn(cell);
  if (choices.length === 1) {
    const saysNoMore = !text || ONLY_STATE.test(text) || text === columnOf(cell);
    const isToggleButton = choices[0].matches("[aria-pressed]") && textOf(cell);
    return saysNoMore && !isToggleButton ? String(isTicked(choices[0])) : null;
  }
  if (!choices.length) return null;
  if (!text) return choices.map(isTicked).join(", ");
  const nameOfChoice = (it) => (it.matches("input") ? optionName(it) : textOf(it));
  const bare = (words) => words.replaceAll(" ", "");
  if (bare(choices.map(nameOfChoice).join("")) !== bare(text)) return null;
  return choices.filter(isTicked).map(nameOfChoice).join(", ");
}

// Null if the cell begins with words of its own, other than a label, a button or a unit.
function heldByFields(cell, text) {
  const holdsValue = (it) =>
    it.matches(VALUE_FIELDS) &&
    !it.matches("[aria-hidden=true][readonly]") &&
    isShown(it) &&
    !it.matches(TICK_BOXES) &&
    roleOf(it) !== "button";
  const isInSight = (it) => it !== cell && it.offsetWidth > 2 && drawnCode(it) === null;
  const fields = drawnIn(cell).filter((it) => holdsValue(it) && isInSight(it));
  const values = fields.map((it) => (it.matches("select") ? fieldValue(it) : readValue(it)));
  const isTool = (part) => part.matches("button, label, [role=button], a[href^='#']");
  const rest = text && textOf(cell, false, isTool);
  if (!values.some(Boolean)) return null;
  if (rest && !UNIT.test(rest) && (followsWords(fields[0], cell) || rest.includes(values[0])))
    return null;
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
export function inFull(text, cell) {
  const start = text.match(/^(.+?) ?\[?(…|\.\.\.)\]?$/)?.[1];
  const titles = [cell, ...cell.querySelectorAll("[title]")].map((it) => attribute(it, "title"));
  const isLonger = (title) => start && title.startsWith(start) && title.length > start.length;
  const isJoined = (title) =>
    title.length === text.length - 1 && title.replaceAll(" ", "") === text.replaceAll(" ", "");
  return titles.find((title) => isLonger(title) || isJoined(title)) ?? text;
}

function barIn(cell) {
  const bar = cell.querySelector("progress[value], meter[value]");
  if (bar) return attribute(bar, "value");
  const widget = [...cell.querySelectorAll("[aria-valuenow]")].find(isShown);
  return widget ? attribute(widget, "aria-valuenow") : "";
}

const isPassive = (it) => isShown(it) && !isControl(it) && !closest(it, "a, button, [role=button]");

// What an icon says when it is pointed at, unless it is there to be clicked.
function iconNameIn(cell) {
  const nameOfIcon = (it) => TOOLTIPS.map((name) => attribute(it, name)).find(Boolean);
  const icons = [...cell.querySelectorAll("i, span, div")].filter(nameOfIcon);
  return icons.filter(isPassive).map(nameOfIcon).join(", ");
}

// It shows something, and nothing on the page says what.
export const hasNamelessIcon = (cell) =>
  !cell.textContent.trim() &&
  [...cell.querySelectorAll("i, svg, div:empty[class*=ico], span:empty[class*=ico]")].some(
    (it) => isPassive(it) && !isClickable(it),
  ) &&
  !awaitsValue(cell) &&
  !cellValue(cell);
