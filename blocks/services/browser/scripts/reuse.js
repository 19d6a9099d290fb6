// A list that is sorted or filled anew may give a row's elements to another record.

import { closest, isField, nameOf, ROWS, roleOf, textOf } from "./elements.js";
import { likeness } from "./words.js";

const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "contextmenu"];
let namedBy = new WeakMap();
let guarded = null;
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

// Until `endGuard`, the page gets no press if the element has become another record's.
export function guardPress(element) {
  guarded = namedBy.get(element)?.shown.includes(true) ? element : null;
  wasHeldBack = false;
  return Boolean(guarded);
}

export function endGuard() {
  guarded = null;
  return wasHeldBack;
}

function holdBack(event) {
  if (!event.isTrusted) return;
  wasHeldBack ||= Boolean(guarded) && event.type === "pointerdown" && isReused(guarded);
  if (guarded && wasHeldBack) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "pointerdown") {
    // From here on, a change is the press's own work.
    [guarded, namedBy] = [null, new WeakMap()];
  }
}
for (const type of PRESSES) addEventListener(type, holdBack, true);
