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

// Until `endGuard`, the page gets no press if the element has become another record's, or if the
// press lands beside it. Playwright would swallow that one, and report a click.
export function guardPress(element, mayLandBeside) {
  const aim = closest(faceOf(element), "a, button, [role=button], [role=link]") ?? faceOf(element);
  const misses = (event) => !mayLandBeside && !event.composedPath().includes(aim);
  goesAstray = (event) => !aim.isConnected || misses(event) || isReused(element);
  // Records that are not marked up as rows may each have a button of that name.
  const [look, isNamed] = [lookOf(aim), closest(aim, `a[href*='/'], ${ROWS}`) !== null];
  isOnCopy = (event) =>
    !aim.isConnected && isNamed && event.composedPath().some((it) => lookOf(it) === look);
  [wasHeldBack, copyPressedAt] = [false, null];
}

// Where the held-back press met a fresh copy of its element. The next may land only on that.
export function guardCopy() {
  if (copyPressedAt) [goesAstray, wasHeldBack] = [(event) => !isOnCopy(event), false];
  return copyPressedAt;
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
