// The messages that a page marks as errors or as good news.

import { isRed } from "./colours.js";
import {
  all,
  attribute,
  CELLS,
  classesOf,
  closest,
  FIELDS,
  isField,
  isInside,
  isShown,
  parentOf,
  roleOf,
  TICKED_ROLES,
  textOf,
} from "./elements.js";
import { shownFields } from "./forms.js";
import { columnOf } from "./nearby-text.js";
import { isOnlyIcon } from "./seen-text.js";
import {
  ASKS_IF_SURE,
  BY_ANOTHER,
  DENIAL,
  GOOD_NEWS,
  LEFT_UNDONE,
  NO_FAULTS,
  NOT_DONE,
  REFUSAL,
  saysDone,
} from "./wordings.js";

export const ANNOUNCED = "[role=alert], [role=alertdialog], [role=status], [aria-live], output";
const CLASS_WORDS =
  "error danger destructive invalid negative critical fail success alert notice toast flash message warning red";
export const TONE_ATTRIBUTES = ["data-type", "data-variant", "data-severity", "variant", "theme"];
const STATED_ERROR = TONE_ATTRIBUTES.flatMap((name) => [
  `[${name}=error]`,
  `[${name}=danger]`,
]).join(", ");
const MARKED = [
  ANNOUNCED,
  "[id*=error i], [style*=color], font[color]",
  STATED_ERROR,
  ...CLASS_WORDS.split(" ").map((word) => `[class*=${word} i]`),
].join(", ");
const ERROR_MARK = /(?<!no[-_]?)(error|danger(?!ous)|invalid|negative|critical|fail)/i;
const SUCCESS_MARK = /success|positive/i;
const BADGE = /badge|chip|pill|(^|[\s_-])tag\b/i;
const NAME_AND_COUNT = /^\p{L}+( \p{L}+)? ?\(?\d+\)?$/u;
export const LONGEST_MESSAGE = 600;

// The classes of the element, and of the boxes that hold nothing but its text.
export function marksOf(element, text) {
  const marks = [];
  for (let node = element; node && marks.length < 4; node = parentOf(node)) {
    if (node !== element && textOf(node).length > text.length + 20) break;
    marks.push(`${classesOf(node)} ${attribute(node, "id")}`);
  }
  return marks.join(" ");
}

// A row may be marked "invalid" for its record's state, and a list may announce its changes.
function holdsRecords(element) {
  const isList = element.matches("table, tbody") && !ERROR_MARK.test(classesOf(element));
  if (!isList && !element.matches("tr, [role=row]")) return false;
  const cells = [...element.querySelectorAll("td, [role=cell], [role=gridcell]")].slice(0, 8);
  return cells.filter((it) => textOf(it) && columnOf(it)).length > 2;
}

const isTickBox = (field) => TICKED_ROLES.includes(roleOf(field));

// A red "Overdue" in a list is data, and a red "Delete" is a button.
export function isDataOrControl(element) {
  if (closest(element, "a[href], button, [role=button], .btn, option, nav")) return true;
  const tab = element.querySelector("a[href], button");
  if (tab && textOf(tab) === textOf(element) && NAME_AND_COUNT.test(textOf(tab))) return true;
  const cell = closest(element, CELLS);
  const isInList = cell && columnOf(cell) && shownFields(parentOf(cell)).every(isTickBox);
  return (
    isInList || holdsRecords(element) || element.matches(FIELDS) || shownFields(element).length > 0
  );
}

const isInSentence = ({ previousSibling, nextSibling }) =>
  [previousSibling, nextSibling].every((it) => /\p{L}/u.test(it?.data ?? ""));

function toneOf(element, text) {
  const marks = marksOf(element, text);
  const isAnnounced = Boolean(closest(element, ANNOUNCED)) || /alert|toast|flash/i.test(marks);
  if (BADGE.test(marks)) return "";
  if (SUCCESS_MARK.test(marks) && !ERROR_MARK.test(marks)) return "good";
  if (!/\p{L}{2}/u.test(text) || element.matches("label:not([class*=error])")) return "";
  if (/^(none|no errors?|ok)\.?$/i.test(text)) return "";
  if (ASKS_IF_SURE.test(text) && !REFUSAL.test(text)) return "";
  if (ERROR_MARK.test(marks) || element.matches(STATED_ERROR)) return "error";
  const style = getComputedStyle(element);
  const isStressed = isInSentence(element) && !REFUSAL.test(text);
  if (!isStressed && (isRed(style.color) || isRed(style.backgroundColor))) return "error";
  if ((isAnnounced || /message|warning|notice/i.test(marks)) && LEFT_UNDONE.test(text))
    return "error";
  if (/warning/i.test(marks)) return NOT_DONE.test(text) ? "error" : "";
  if (!isAnnounced) return "";
  if (saysDone(text)) return "good";
  return REFUSAL.test(text.replace(NO_FAULTS, "")) ? "error" : "";
}

export const isGoodNews = (text) =>
  GOOD_NEWS.test(text) && !DENIAL.test(text) && !REFUSAL.test(text) && !BY_ANOTHER.test(text);

export const isMarkedWrong = (field) =>
  (attribute(field, "aria-invalid") === "true" || ERROR_MARK.test(classesOf(field))) &&
  isShown(field);

function plainTextsAt(elements) {
  const boxOf = (it) => (isField(it) ? (parentOf(parentOf(it)) ?? parentOf(it)) : it);
  const boxes = elements
    .slice(0, 200)
    .map(boxOf)
    .filter((box) => !box.matches("form, body") && box.querySelector(FIELDS));
  return [...new Set(boxes)].flatMap((box) => [
    ...box.querySelectorAll(":not(:has(*), label *, legend, legend *)"),
  ]);
}

// Often only a field or its box is marked as wrong, and that turns the plain text beside it red.
// With no mark at all, the words must say so.
function redWordsAtFields() {
  const marked = all(
    "[aria-invalid=true], [class*=error i], [class*=invalid i], [class*=danger i]",
  );
  const worded = plainTextsAt(all(FIELDS)).filter((it) => REFUSAL.test(it.textContent));
  return [...plainTextsAt(marked), ...worded].filter(
    (it) => it.textContent.trim() && isRed(getComputedStyle(it).color),
  );
}

export function markedMessages() {
  const described = all("[aria-invalid=true]").flatMap((field) =>
    attribute(field, "aria-errormessage")
      .split(" ")
      .map((id) => field.getRootNode().getElementById(id))
      .filter(Boolean),
  );
  const candidates = [...all(MARKED), ...described, ...redWordsAtFields()];
  const found = [];
  for (const element of new Set(candidates.slice(0, 2000))) {
    if (!isShown(element) || element.textContent.length > LONGEST_MESSAGE * 5) continue;
    const text = textOf(element);
    if (!text || text.length > LONGEST_MESSAGE || isDataOrControl(element)) continue;
    if (isOnlyIcon(element) && closest(element, CELLS)) continue;
    const tone = described.includes(element) ? "error" : toneOf(element, text);
    if (tone) found.push({ element, text, tone });
  }
  const holdsAnother = (outer) =>
    found.some((it) => it !== outer && isInside(it.element, outer.element));
  return found.slice(0, 100).filter((it) => !holdsAnother(it));
}
