// Switches and tick boxes that have no role, and show their state only in how they are drawn.

import { attribute, FIELDS, isClear, isControl, textOf } from "./elements.js";
import { boxesIn, boxOf, drawnIn } from "./layout.js";
import { listensForClicks } from "./listeners.js";

const EMPTY_BOX = /check.?box.?(blank|outline.blank|unchecked|off)/i;
const TOGGLES = "[class*=toggle-on], [class*=toggle-off]";
const TICKED_BOX = /check.?box.?(marked|checked|on\b)|^check_box$/i;

// The knob of a switch that has no role: a round thing at one end of a small pill.
export function knobOf(element) {
  const { width, height } = boxOf(element);
  const isPill =
    height < 40 &&
    width > height * 1.4 &&
    width < height * 4 &&
    parseFloat(getComputedStyle(element).borderTopLeftRadius) >= height / 2 - 1;
  const isKnob = (box) => Math.abs(box.width - box.height) < 2 && box.height > height / 2;
  if (!isPill || !isControl(element)) return undefined;
  return boxesIn(element).find((it) => isKnob(boxOf(it)) && !it.matches("svg, img") && !textOf(it));
}

// A switch may hold an icon for each state, and show one of them.
function toggleState(element) {
  if (!element.firstElementChild?.matches(TOGGLES) || textOf(element)) return undefined;
  const shown = boxesIn(element).filter((it) => it.matches(TOGGLES) && isClear(it));
  const isSwitch = isControl(element) || listensForClicks(element) || element.ariaLabel;
  return shown.length === 1 && isSwitch ? shown[0].matches("[class*=toggle-on]") : undefined;
}

// Whether the icon of a tick box is a ticked one. Undefined for anything else.
function iconState(element) {
  const { width, height } = boxOf(element);
  if (Math.max(width, height) > 48 || !isControl(element) || element.querySelector(FIELDS))
    return undefined;
  const names = drawnIn(element).flatMap((it) => [attribute(it, "class"), textOf(it)]);
  if (names.some((name) => EMPTY_BOX.test(name))) return false;
  return names.some((name) => TICKED_BOX.test(name)) || undefined;
}

export const isIconBox = (element) => (toggleState(element) ?? iconState(element)) !== undefined;

export function isTicked(element) {
  const stated =
    element.checked ?? element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (stated !== null) return String(stated) === "true";
  const knob = knobOf(element);
  if (!knob) return toggleState(element) ?? iconState(element) ?? false;
  const [box, own] = [element.getBoundingClientRect(), knob.getBoundingClientRect()];
  const isRight = own.left - box.left > box.right - own.right;
  return isRight === (getComputedStyle(element).direction === "ltr");
}
