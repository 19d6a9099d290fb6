// Notices that nothing marks as errors, and that may still say that a step has not worked.

import { isAmber } from "./colours.js";
import { all, closest, isClear, isInside, isShown, parentOf, textOf } from "./elements.js";
import { ANNOUNCED, isDataOrControl, LONGEST_MESSAGE, marksOf, TONE_ATTRIBUTES } from "./tones.js";
import { ASKS_IF_SURE, NO_FAULTS, REFUSAL, SETBACK } from "./wordings.js";

const STATED_WARNING = TONE_ATTRIBUTES.map((name) => `[${name}^=warn]`).join(", ");
const NOTICES = [
  ANNOUNCED,
  STATED_WARNING,
  ..."alert toast flash snack notice notification warning"
    .split(" ")
    .map((it) => `[class*=${it} i]`),
].join(", ");
// An empty list says this of itself.
const NOTHING_YET = /\b(yet|any)\b/i;
const QUOTED_NAME = /[“„«"].*?[”“»"]|(?<!\w)'.*?'(?!\w)/g;
const FOR_READERS_ONLY = 4; // Pixels.

function isWarning(element, text) {
  if (/warn/i.test(marksOf(element, text)) || closest(element, STATED_WARNING)) return true;
  return isAmber(getComputedStyle(element).backgroundColor);
}

function isSaidAloud(element) {
  if (!isShown(element) || element.textContent.length > LONGEST_MESSAGE) return false;
  const isDrawn = isClear(element) && element.getBoundingClientRect().height > FOR_READERS_ONLY;
  const isState = /badge|chip|pill/i.test(element.className) || closest(element, "label, dd");
  return isDrawn && !isState && /\p{L}{2}/u.test(textOf(element)) && !isDataOrControl(element);
}

function floats(element) {
  for (let box = element, depth = 0; box && depth < 6; box = parentOf(box), depth++)
    if (getComputedStyle(box).position === "fixed") return true;
  return false;
}

function remarkIn(element, boxesAround) {
  const text = textOf(element, false, (part) => part.matches("button"));
  const plain = NOTHING_YET.test(text) ? "" : text.replace(NO_FAULTS, "").replace(QUOTED_NAME, "");
  return {
    text,
    wording: (plain.match(SETBACK) ?? plain.match(REFUSAL))?.[0] ?? "",
    floats: floats(element),
    is_warning: boxesAround.some((box) => isWarning(box, textOf(box))),
  };
}

// A box that holds other notices is none itself. `errors` are reported on their own.
export function remarks(errors) {
  const boxes = all(NOTICES).slice(0, 200).filter(isSaidAloud);
  const isOwn = (box) => !errors.some((it) => isInside(it, box) || isInside(box, it));
  const isInnermost = (box) => !boxes.some((it) => it !== box && isInside(it, box));
  return boxes
    .filter((box) => isInnermost(box) && isOwn(box))
    .map((box) =>
      remarkIn(
        box,
        boxes.filter((it) => isInside(box, it)),
      ),
    )
    .filter(({ text }) => text && !ASKS_IF_SURE.test(text));
}
