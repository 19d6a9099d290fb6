// What a box of tick boxes, radio buttons, switches or toggle buttons holds.

import { isTicked, knobOf } from "./drawn-switches.js";
import { all, classesOf, faceOf, isShown, nameOf, textOf } from "./elements.js";
import { optionName } from "./field-groups.js";
import { drawnIn, outermost } from "./layout.js";
import { textBeside } from "./nearby-text.js";

export const TICK_BOXES = "[type=checkbox], [type=radio]";
export const STATED =
  "[role=radio], [role=checkbox], [role=switch], [aria-checked], [aria-pressed]";
const LIT = /(^|[\s_-])(active|selected|checked)(\s|$)/i;
const STATE_WORDS = /^(on|off|yes|no|enabled|disabled)?$/i;

export const isTickable = (element) =>
  element.matches(`${TICK_BOXES}, ${STATED}`) || Boolean(knobOf(element));

// A drawn one may keep a hidden input beside it, for its form.
export function tickablesIn(box) {
  const found = outermost(drawnIn(box).filter((it) => isTickable(it) && isShown(faceOf(it))));
  const announced = found.filter((it) => !it.matches("input[aria-hidden=true]"));
  return announced.length ? announced : found;
}

const optionOf = (it) => (it.matches("input") ? optionName(it) : nameOf(it) || textBeside(it));

// In "Ann ☐ Clear", the value is not the tick box.
export function followsWords(field, box) {
  const before = new Range();
  before.selectNodeContents(box);
  if (field !== box && box.contains(field)) before.setEndBefore(field);
  else before.collapse();
  const words = before.toString().trim();
  const isItsName = words === optionOf(field) && field.matches("label *");
  return !STATE_WORDS.test(words) && !isItsName;
}

// The others of its group, where these stand outside its box.
function groupOf(first, box) {
  if (first.type === "radio" && first.name)
    return all("[type=radio]").filter((it) => it.name === first.name && it.form === first.form);
  const group = [first];
  for (let next = box.nextElementSibling; next && textOf(box); next = next.nextElementSibling) {
    if (next.matches("br")) continue;
    const inside = tickablesIn(next);
    if (next.localName !== box.localName || inside.length !== 1) break;
    group.push(inside[0]);
  }
  return group;
}

// Buttons in a row, of which only a class lights one up.
function litButtonIn(box) {
  const buttons = drawnIn(box).filter((it) => it.matches("button") && isShown(it));
  const areAll = buttons.map((it) => textOf(it)).join(" ") === textOf(box);
  const lit = buttons.filter((it) => LIT.test(classesOf(it)));
  return buttons.length > 1 && areAll && lit.length === 1 ? textOf(lit[0]) : null;
}

// "true" or "false" for one, and the names of those that are ticked for several. Null for none.
export function tickedIn(box) {
  // A star or a pin beside a value is not that value.
  const hasOtherWords = Boolean(textOf(box, false, isTickable)) && !isTickable(box);
  const found = tickablesIn(box).filter((it) => !(hasOtherWords && it.matches("[aria-pressed]")));
  if (!found.length) return litButtonIn(box);
  if (found.length === 1 && followsWords(found[0], box)) return null;
  const group = found.length === 1 ? groupOf(found[0], box) : found;
  if (group.length === 1) return String(isTicked(group[0]));
  return group.filter(isTicked).map(optionOf).join(", ");
}
