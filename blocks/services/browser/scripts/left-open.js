// Calendars, clocks and lists that stay over the page after a field is done with.

import { daysIn } from "./calendars.js";
import { floatsAbove, inPopUps } from "./choices.js";
import { hasClock } from "./clocks.js";
import { closest, everything, isClear, isInside, isShown, parentOf } from "./elements.js";
import { elementNumbered } from "./facts.js";
import { clearVeil, lastPressed } from "./layers.js";
import { ancestorsOf, boxOf, drawnIn } from "./layout.js";

// A calendar or a clock that an earlier click, or the focus, has left over the page.
export function hasPickerOpen(field) {
  const own = floatsAbove(field);
  const isPopUp = (it) => getComputedStyle(it).position !== "static" && floatsAbove(it) === it;
  const popUps = everything().filter(
    (it) => isPopUp(it) && it !== own && isClear(it) && isShown(it),
  );
  const holdsPicker = (parts) => daysIn(parts).length > 0 || hasClock(parts);
  return popUps.some((it) => !isInside(field, it) && holdsPicker(drawnIn(it).filter(isShown)));
}

const usedPopUps = new WeakSet();

// The run has made its choice there, so it may be put away when it covers the next field.
export function noteUsed(field, parts = inPopUps()) {
  const boxes = parts.flatMap((it) => [it, ...ancestorsOf(it)]);
  for (const box of new Set(boxes)) if (!isInside(field, box)) usedPopUps.add(box);
}

export const noteChosenFrom = (field, option) => noteUsed(field, [elementNumbered(option)]);

// Whether what covers a control is a calendar or a list that an earlier field has left open.
export function isLeftOpen(cover) {
  const near =
    cover === clearVeil() ? drawnIn(parentOf(cover)).filter(isShown) : ancestorsOf(cover);
  const boxes = [cover, ...near].filter((it) => floatsAbove(it) === it);
  const wasChosenIn = (box) =>
    isInside(closest(lastPressed(), "li"), box) && !box.querySelector("button, input");
  const isList = (box) =>
    box.matches("[role=listbox]") || box.querySelector("[role=listbox]") || wasChosenIn(box);
  const isNarrowList = (box) =>
    boxOf(box).width < 750 &&
    (isList(box) || daysIn(drawnIn(box)).length || hasClock(drawnIn(box)));
  if (boxes.some((box) => usedPopUps.has(box))) return true;
  const isBehindVeil = (box) => cover === clearVeil() && box.querySelector("[role=option]");
  return boxes.some(
    (box) => !box.querySelector("form") && (isBehindVeil(box) || isNarrowList(box)),
  );
}
