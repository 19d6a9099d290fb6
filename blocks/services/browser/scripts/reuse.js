// A list that is sorted or filled anew may give a row's elements to another record, or replace them
// as the pointer comes.

import { closest, faceOf, isField, nameOf, ROWS, roleOf, textOf } from "./elements.js";
import { likeness } from "./words.js";

const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "contextmenu"];
let namedBy = new WeakMap();
let goesAstray = null;
let isOnCopy = null;
let copyPressedAt = null;
let wasHeldBack = false;

// What the element says of the target's words and row. A button may change its own under the pointer.
function wordsShown(element, { words, name, text, row }) {
  const own = roleOf(element) === "button" || isField(element) ? "" : nameOf(element);
  const line = row == null ? null : closest(element, ROWS);
  return [likeness(own, words ?? name ?? text ?? ""), line && likeness(textOf(line), row)].map(
    Boolean,
  );
}

export function noteMatch(element, target) {
  namedBy.set(element, { target, shown: wordsShown(element, target) });
}

export function isReused(element) {
  const { target, shown } = namedBy.get(element) ?? {};
  return Boolean(target) && wordsShown(element, target).some((now, at) => shown[at] && !now);
}

const lookOf = (it) =>
  it.localName && `${it.localName} ${it.href} ${nameOf(it)} ${closest(it, ROWS)?.textContent}`;

// Notes what is about to be pressed, so that a fresh copy of it is known again.
export function aimAt(element) {
  const aim = closest(faceOf(element), "a, button, [role=button], [role=link]") ?? faceOf(element);
  // Records that are not marked up as rows may each have a button of that name.
  const look = closest(aim, `a[href*='/'], ${ROWS}`) && lookOf(aim);
  isOnCopy = (event) => !aim.isConnected && event.composedPath().some((it) => lookOf(it) === look);
  return aim;
}

// Until `endGuard`, the page gets no press if the element has become another record's, or if the
// press lands beside it. Playwright would swallow that one, and report a click.
export function guardPress(element, mayLandBeside) {
  const aim = aimAt(element);
  const misses = (event) => !mayLandBeside && !event.composedPath().includes(aim);
  goesAstray = (event) => !aim.isConnected || misses(event) || isReused(element);
  [wasHeldBack, copyPressedAt] = [false, null];
}

// Where the held-back press met a fresh copy of its element, or null.
export const placeOfCopy = () => copyPressedAt;

// Until `endGuard`, a press may land only on such a copy. False on a page that has loaded since.
export function guardCopy() {
  if (isOnCopy) [goesAstray, wasHeldBack] = [(event) => !isOnCopy(event), false];
  return Boolean(isOnCopy);
}

export function endGuard() {
  goesAstray = null;
  return wasHeldBack;
}

function holdBack(event) {
  if (!event.isTrusted) return;
  wasHeldBack ||= event.type === "pointerdown" && Boolean(goesAstray?.(event));
  if (goesAstray && wasHeldBack) {
    if (isOnCopy(event)) copyPressedAt = [event.clientX, event.clientY];
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "pointerdown") {
    // From here on, a change is the press's own work.
    [goesAstray, namedBy] = [null, new WeakMap()];
  }
}
for (const type of PRESSES) addEventListener(type, holdBack, true);
