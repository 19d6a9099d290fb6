// What a card shows in fields, switches, bars and icons, and not in words.

import { piecesOf } from "./card-pieces.js";
import { isTicked } from "./drawn-switches.js";
import {
  attribute,
  BUTTONS,
  closest,
  faceOf,
  isInside,
  isShown,
  nameOf,
  parentOf,
  roleOf,
  textOf,
} from "./elements.js";
import { outermost } from "./layout.js";
import { TICK_BOXES } from "./ticked-values.js";
import { fieldValue, GAUGES, widgetValue } from "./values.js";

const SWITCHES = `${TICK_BOXES}, [role=checkbox], [role=switch]`;
const TYPED = "select, textarea, input:not([type=password], [type=file], [type=hidden])";
const ICONS = ":is(i, span, svg, [role=img]):is([title], [aria-label]):not([aria-hidden=true])";
const MOST_STATES = 6; // A box with more is a form.

function isStateIcon(element, card) {
  const box = parentOf(element);
  const captionsValue = box !== card && piecesOf(box).length === 1;
  const button = closest(element, BUTTONS);
  return !textOf(element) && !captionsValue && (!button || isInside(card, button));
}

// The state's text, and its column's name for want of a caption.
function stateOf(element, card) {
  if (element.matches(SWITCHES)) return [String(isTicked(element)), "Ticked"];
  if (element.matches(GAUGES)) return [widgetValue(element), "Progress"];
  if (element.matches(TYPED))
    return roleOf(element) === "button" ? [] : [fieldValue(element), "Value"];
  const name = attribute(element, "aria-label") || attribute(element, "title");
  return isStateIcon(element, card) ? [name, "Icon"] : [];
}

// A label is a caption if the other cards have it too. Otherwise it is the record's name.
export function withStates(pieces, parts, isUsual) {
  const found = parts.flatMap((it) => [
    ...it.querySelectorAll(`${SWITCHES}, ${TYPED}, ${GAUGES}, ${ICONS}`),
  ]);
  const kinds = [...Map.groupBy(found, (it) => it.matches(ICONS)).values()];
  const few = kinds.filter((it) => it.length <= MOST_STATES).flat();
  const elements = outermost(few.filter((it) => isShown(faceOf(it))));
  const all = [...pieces];
  for (const element of elements) {
    const [text, name] = stateOf(element, parts[0]);
    if (typeof text !== "string") continue;
    const label = name === "Icon" ? "" : nameOf(element).replace(/\s*:$/, "");
    const at = all.findIndex((it) => !it.caption && it.text.replace(/\s*:$/, "") === label);
    const state = { element, text, card: parts[0] };
    if (at >= 0 && isUsual(label)) all[at] = { ...state, caption: label };
    // A bare box that is not ticked may only be there to select the card.
    else if (text && text !== "false") all.push({ ...state, caption: name, isState: true });
  }
  return all;
}
