// A value may be drawn in several pieces, side by side or on several lines.

import { cellValue, UNIT } from "./cells.js";
import { BUTTONS, FIELDS, HEADINGS, isShown, parentOf, textOf, tidy } from "./elements.js";
import { boxOf, drawnIn, hasOwnText, lookOf, outermost, overlapDown } from "./layout.js";
import { isUnseen, seenTextOf } from "./seen-text.js";

const CAPTIONS = `label, dt, b, strong, ${HEADINGS}, [class]`;
const FIGURE = /^\D{0,4}\d[\d.,'/ -]*\D{0,4}$/;
const ACTION = /^[[(]?(edit|change|manage|view|copy|remove|delete)[\])]?$/i;
const ACTION_ON = /^(edit|change|manage|view|copy|remove|delete)( \p{L}+)?$/iu;
const OWN_CAPTION = /:(\s|$)/;

export const isLoose = (node) => node.nodeType !== Node.ELEMENT_NODE;
const runsOn = (node) => isLoose(node) || getComputedStyle(node).display === "inline";
export const isLike = (node, other) =>
  node.localName === other.localName && node.className === other.className;
export const isFigure = (node) => FIGURE.test(textOf(node));
const holderOf = (box) => drawnIn(box).find(hasOwnText) ?? box;
const isFilled = (node) => (isLoose(node) || isShown(node)) && Boolean(textOf(node));

function nextFilled(node) {
  let next = node.nextSibling;
  while (next && !isFilled(next)) next = next.nextSibling;
  return next;
}

// A link or a button that does something to a value.
export const isAction = (node) =>
  !isLoose(node) &&
  (node.matches("button, [role=button]") ? ACTION_ON : ACTION).test(seenTextOf(node)) &&
  drawnIn(node).some((it) => it.matches(BUTTONS) && textOf(it) === textOf(node));

// What a box shows, without the actions at its end.
export function boxValue(box) {
  let text = cellValue(box);
  for (const action of outermost(drawnIn(box).slice(1).filter(isAction)).reverse()) {
    const words = ` ${seenTextOf(action)}`;
    if (text.endsWith(words)) text = text.slice(0, -words.length);
  }
  return text;
}

// Whether `next` begins with a caption like this one, and goes on with a value of its own.
export function isNextCaption(next, caption) {
  if (isLoose(next) || !isLike(next, caption)) return false;
  if (textOf(next).endsWith(":")) return true;
  const [own, its] = [caption, next].map(holderOf);
  if (!own.matches(CAPTIONS) || !isLike(its, own) || lookOf(its) !== lookOf(own)) return false;
  const value = nextFilled(textOf(its) === textOf(next) ? next : its);
  return Boolean(value) && (isLoose(value) || !isLike(holderOf(value), own));
}

// Running text, up to the next caption or the line's end. Under its caption, it may have more lines.
function runningText(first, caption) {
  const wordsOf = (it) =>
    isLoose(it) ? it.data : isUnseen(it, parentOf(it)) ? "" : seenTextOf(it);
  const isUnder = runsOn(caption) && overlapDown(boxOf(first), boxOf(caption)) <= 0;
  const isBlock = isUnder && !isFigure(first);
  const goesOn = ({ nextSibling: next }) => isBlock && next && isLoose(next) && textOf(next);
  const ends = (it, text) =>
    !runsOn(it) ||
    it.matches?.(FIELDS) ||
    (it.matches?.("br") && !goesOn(it)) ||
    (it.matches?.("a") && !/,\s*$/.test(text)) ||
    isLike(it, caption) ||
    /:(\s|$)|[|·•]/.test(it.textContent);
  let text = isLoose(first) ? first.data : boxValue(first);
  for (let next = first.nextSibling; next && !ends(next, text); next = next.nextSibling)
    text += next.matches?.("br") ? " " : wordsOf(next);
  return tidy(text);
}

// The boxes after `first` that look as it does, such as badges or an address's other lines.
function boxesLike(first, caption) {
  const found = [];
  const isPiece = (it) =>
    !isLoose(it) &&
    isLike(it, first) &&
    lookOf(it) === lookOf(first) &&
    !OWN_CAPTION.test(textOf(it)) &&
    !it.querySelector(`${FIELDS}, button`);
  if (isLike(first, caption) && lookOf(first) === lookOf(caption)) return found;
  for (let next = nextFilled(first); next && isPiece(next); next = nextFilled(next))
    found.push(next);
  return found;
}

// The caption and its value have a box to themselves, which stands among others like it.
function haveOwnBox(caption, last) {
  const box = parentOf(caption);
  const isTwin = (it) => it && isLike(it, box) && isLike(holderOf(it), holderOf(caption));
  const isAll = textOf(box).startsWith(textOf(caption)) && !nextFilled(last);
  return isAll && [box.previousElementSibling, box.nextElementSibling].some(isTwin);
}

// As `{ text, left_out }`. That is a further line, where nothing shows whether it belongs.
export function valueFrom(first, caption) {
  if (runsOn(first)) return { text: runningText(first, caption) };
  const text = boxValue(first);
  const isLevel = (it) => overlapDown(boxOf(it), boxOf(first)) > 0;
  const next = nextFilled(first);
  const pair = next && isLevel(next) ? [text, textOf(next)] : [];
  if (pair.some((it) => UNIT.test(it)) && pair.some((it) => FIGURE.test(it)))
    return { text: pair.join(" ") };
  const others = FIGURE.test(text) || first.matches("td, th") ? [] : boxesLike(first, caption);
  if (!others.length) return { text };
  const areBadges = getComputedStyle(first).display.startsWith("inline");
  if (areBadges || haveOwnBox(caption, others.at(-1)))
    return { text: [text, ...others.map(cellValue)].join(" ") };
  return { text, left_out: others.some(isLevel) ? "" : cellValue(others[0]) };
}
