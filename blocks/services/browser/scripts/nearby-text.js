// The text that serves as a label where no markup gives one.

import {
  all,
  CELLS,
  childrenOf,
  closest,
  controlOfLabel,
  FIELDS,
  HEADINGS,
  isShown,
  labelOf,
  nameOf,
  parentOf,
  roleOf,
  TABLES,
  TICKED_ROLES,
  textOf,
  tidy,
} from "./elements.js";
import { ancestorsOf, boxOf, hasOwnText, overlapAcross, overlapDown } from "./layout.js";
import { orPlacedCaption } from "./placed-captions.js";

const NEAR_LETTERS = 30;
const BOTH_STATES = /^(on off|off on|yes no|no yes)$/i;

// The nearest text on one side of a node, unless another field comes first.
export function textNextTo(node, side) {
  for (let next = node[side]; next; next = next[side]) {
    if (next.nodeType === Node.ELEMENT_NODE) {
      if (!isShown(next) || next.getBoundingClientRect().height < 2) continue;
      if (next.matches(FIELDS) || [...next.querySelectorAll(FIELDS)].some(isShown)) return null;
      if (next.matches("button") || controlOfLabel(next)) return null;
      if (
        side === "nextSibling" &&
        next.querySelector(":scope > button:only-child") &&
        !hasOwnText(next)
      )
        return null;
    }
    const text = textOf(next);
    const isLineNumbers = next.matches?.("[aria-hidden=true]") && /^[\d ]+$/.test(text);
    if (/[\p{L}\p{N}]/u.test(text) && !isLineNumbers) return text;
  }
  return "";
}

// A widget may tie its label to a hidden field that only carries its value.
function isLoose(label) {
  const control = controlOfLabel(label);
  return !control || (control.type === "text" && !isShown(control));
}

// A `<label>` that is tied to nothing, just before the box that holds this field alone.
export function looseLabelOf(field) {
  for (let node = field, depth = 0; parentOf(node) && depth < 10; node = parentOf(node), depth++) {
    if ([...node.querySelectorAll(FIELDS)].some((it) => it !== field && isShown(it))) break;
    const before = node.previousElementSibling;
    if (before && [...before.querySelectorAll(FIELDS)].some(isShown)) break; // It has its own.
    const label = before?.matches("label") ? before : before?.querySelector("label");
    if (label && textOf(label) === textOf(before))
      return isLoose(label) && isShown(label) ? label : null;
    if (node.matches(`${CELLS}, [role=toolbar]`)) break;
  }
  return null;
}

const UNIT = /^(?!(and|until|through|bis|und)$)\p{L}{3,}$/iu;
const holdsField = (node) => Boolean(node.matches?.(FIELDS) || node.querySelector?.(FIELDS));

// Those of its siblings that stand between the same two line breaks, if it has words there.
function lineAround(node, siblings) {
  const at = siblings.indexOf(node);
  const isBreak = (it) => Boolean(it.matches?.(`br, ${HEADINGS}`));
  const start = siblings.slice(0, at).findLastIndex(isBreak) + 1;
  const end = siblings.findIndex((it, x) => x > at && isBreak(it));
  const line = siblings.slice(start, end < 0 ? undefined : end);
  const parts = line.some((it) => textOf(it)) ? line : siblings;
  return parts.length < 30 ? parts : [];
}

// In a line like "Active [ ] Locked [ ]" captions come first, and in "[ ] Hours [ ] Minutes" last.
function isCaptionedAfter(field) {
  const isAlone = parentOf(field).matches(CELLS) && !textOf(parentOf(field));
  const line = parentOf(isAlone ? parentOf(field) : field);
  const isText = (it) => textOf(it) && !it.matches?.("button");
  const parts = lineAround(isAlone ? parentOf(field) : field, childrenOf(line));
  const kindOf = (it) => (holdsField(it) ? "F" : UNIT.test(textOf(it)) ? "u" : "t");
  const pattern = parts
    .filter((it) => holdsField(it) || isText(it))
    .map(kindOf)
    .join("");
  if (/^([tu]F)+$/.test(pattern)) return false;
  return /^(Fu){2,}$/.test(pattern) || TICKED_ROLES.includes(roleOf(field));
}

// A line of fields may stand under a line of their captions.
function captionOver(cell) {
  const [row, above] = [cell.parentElement, cell.parentElement?.previousElementSibling];
  const isPaired = row?.cells?.length > 1 && above?.cells?.length === row.cells.length;
  return isPaired && holdsField(row.cells[0]) && !textOf(row) && !holdsField(above)
    ? textOf(above.cells[cell.cellIndex])
    : "";
}

// A caption's cell may go on with a tick box of its own, like "Override".
function captionInFirstCell(cell) {
  const [first, second] = cell.parentElement.children;
  const fields = cell === second ? [...first.querySelectorAll(FIELDS)] : [];
  const isOnlyTickBox = fields.length === 1 && fields[0].type === "checkbox";
  return (
    (isOnlyTickBox && textNextTo(closest(fields[0], "label") ?? fields[0], "previousSibling")) || ""
  );
}

// An editor that has a tab to itself is called after that.
function tabNameOf(field) {
  const panel = !field.matches("input, select") && closest(field, "[role=tabpanel]");
  const fields = panel ? [...panel.querySelectorAll(`${FIELDS}, [role=textbox]`)] : [];
  if (fields.filter(isShown).length !== 1) return "";
  const box = boxOf(panel);
  const isAtop = (it) =>
    overlapAcross(boxOf(it), box) > 0 && Math.abs(overlapDown(boxOf(it), box)) < 15;
  const tab = all("[role=tab][aria-selected=true]").find(isAtop);
  return labelOf(panel) || (tab ? textOf(tab) : "");
}

// What serves as the label of a field that has none.
export function textBeside(field) {
  // A switch may hold the words for its two sides, which are not its name.
  const isTwoSided = field.type === "checkbox" && BOTH_STATES.test(textOf(parentOf(field)));
  const label = isTwoSided && looseLabelOf(parentOf(field));
  if (label) return textOf(label);
  const isInColumn = columnOf(closest(field, CELLS));
  const text = isInColumn ? nearestText(field) : orPlacedCaption(field, nearestText(field));
  return text || tabNameOf(field);
}

function nearestText(field) {
  const sides = ["previousSibling", "nextSibling"];
  const isTickBox = TICKED_ROLES.includes(roleOf(field));
  if (isCaptionedAfter(field)) sides.reverse();
  const label = isTickBox ? null : looseLabelOf(field);
  if (label) return textOf(label);
  for (let node = field, depth = 0; node && depth < 5; node = parentOf(node), depth++) {
    if (node.matches("[role=toolbar]")) break; // The caption before it is an editor's.
    const over =
      node.matches(CELLS) && (columnOf(node) || captionOver(node) || captionInFirstCell(node));
    if (over) return over;
    const [first, second] = sides.map((side) => textNextTo(node, side));
    const others = [...(node.parentNode?.querySelectorAll(FIELDS) ?? [])].filter(
      (it) => it !== field && isShown(it),
    );
    const text = first || (others.length && !isTickBox ? "" : second);
    if (text) return text.length <= 120 ? text : "";
    if (first === null) break;
  }
  return "";
}

export function columnOf(cell) {
  const row = closest(cell, "tr, [role=row]");
  const first = closest(cell, TABLES)?.querySelector("tr, [role=row]");
  const top = first?.offsetHeight === 0 ? (first.nextElementSibling ?? first) : first;
  if (!row || !top || top === row || top.children.length !== row.children.length) return "";
  const isHeader = [...top.children].every(
    (it) => it.matches("th, thead td, [role=columnheader]") || !textOf(it),
  );
  // The first of a record's captions may have a blank value.
  const isPair = top.children.length === 2 && !textOf(top.children[1]) && !closest(top, "thead");
  if (isPair && row.children[0].matches("th")) return "";
  // Grids draw their cells in any order, so the heading is the one that stands over the cell.
  const { left, right } = cell.getBoundingClientRect();
  const isOver = (it) => {
    const box = it.getBoundingClientRect();
    return box.left <= (left + right) / 2 && box.right >= (left + right) / 2;
  };
  const inOrder = row.cells ? top.children[[...row.children].indexOf(cell)] : undefined;
  const isPlaced = !row.cells || getComputedStyle(row).display === "table-row";
  const header = (isPlaced && [...top.children].find(isOver)) || inOrder;
  return isHeader && header ? textOf(header) : "";
}

// The nearest words other than its name, by which a person can tell it from its twin.
export function wordsNear(element, caption) {
  const name = caption || nameOf(element) || textBeside(element);
  const wordsIn = (box) => tidy(textOf(box).replace(name, "")).replace(/^[\s:*]+/, "");
  const box = ancestorsOf(element)
    .slice(0, 5)
    .find((it) => /\p{L}{2}/u.test(wordsIn(it)));
  const words = box ? wordsIn(box) : "";
  return words.length > NEAR_LETTERS ? `${words.slice(0, NEAR_LETTERS)}…` : words;
}
