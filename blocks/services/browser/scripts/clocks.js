// The controls for a time in a field's pop-up: columns, lists or boxes.

import { inPopUps } from "./choices.js";
import { TIME_PARTS } from "./date-formats.js";
import { attribute, closest, isControl, isDisabled, nameOf, parentOf, textOf } from "./elements.js";
import { describe } from "./facts.js";
import { boxOf, hasOwnText, overlapAcross } from "./layout.js";

const NUMBER = /^\d\d? ?\p{L}?$/u;
const HALF = /^[ap]m$/i;
const CLOCK = /^(\d\d?):(\d\d)(?::\d\d)?(?:\s?([ap])m)?$/i;
const SWITCH = /^((select|choose|pick) )?time$/i;
const SHORTEST_LIST = 4;

const isSlider = (part) => part.type === "range";
const labelOfEntry = (it) => (it.matches("option") ? it.label.trim() : textOf(it));

// The entries of each column or `<select>` that has only such texts, from left to right.
function listsOf(pattern, elements, least) {
  const texts = elements.filter((it) => hasOwnText(it) && pattern.test(textOf(it)));
  const listOf = (it) => parentOf(closest(it, "li") ?? it);
  const isColumn = ([first, second]) => !second || overlapAcross(boxOf(first), boxOf(second)) > 0;
  const columns = [...new Set(texts.map(listOf))]
    .map((list) => texts.filter((it) => listOf(it) === list))
    .filter(isColumn);
  const selects = elements
    .filter((it) => it.matches("select"))
    .map((list) => [...list.options].filter((it) => pattern.test(it.label.trim())));
  const leftOf = ([first]) => boxOf(closest(first, "select") ?? first).left;
  return [...columns, ...selects]
    .filter((entries) => entries.length >= least)
    .sort((a, b) => leftOf(a) - leftOf(b));
}

function partsIn(elements) {
  const inputs = elements.filter((it) => it.matches("input") && !it.readOnly);
  const marksOf = (it) =>
    ["aria-label", "placeholder", "class", "name"].map((name) => attribute(it, name));
  const boxFor = (part) =>
    inputs.find((it) => marksOf(it).some((mark) => TIME_PARTS[part].test(mark)));
  const [hours, minutes, seconds] = listsOf(NUMBER, elements, SHORTEST_LIST);
  const [hour, minute] = minutes ? [hours, minutes] : ["hour", "minute"].map(boxFor);
  if (hour && minute) {
    // A slider counts all 24 hours, and the "pm" beside it only tells.
    const half = isSlider(hour) ? undefined : listsOf(HALF, elements, 1)[0];
    return { half, hour, minute, second: minutes ? seconds : boxFor("second") };
  }
  const takesTime = (it) =>
    it.type === "time" || CLOCK.test(it.value) || SWITCH.test(attribute(it, "placeholder"));
  return { whole: inputs.find(takesTime) ?? listsOf(CLOCK, elements, SHORTEST_LIST)[0] };
}

export const hasClock = (elements) => Object.values(partsIn(elements)).some(Boolean);

// A calendar may keep its clock behind a button.
export function clockSwitch() {
  const elements = inPopUps();
  const leadsThere = (it) => isControl(it) && (SWITCH.test(nameOf(it)) || CLOCK.test(textOf(it)));
  const button = !hasClock(elements) && elements.find(leadsThere);
  return button ? describe(button) : null;
}

export const showsClock = () => hasClock(inPopUps()) || Boolean(clockSwitch());

// How the pop-up's list writes a time, if it has one.
export const listedTime = () =>
  listsOf(CLOCK, inPopUps(), SHORTEST_LIST).flat().map(labelOfEntry).at(1);

function minutesOf(text) {
  const [, hour, minute, half] = text.match(CLOCK);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return hours * 60 + Number(minute);
}

// What sets a part of the time: a `control`, and what to type or choose there. Null if it has none.
export function clockPart(part, [hour, minute, second]) {
  const parts = partsIn(inPopUps());
  const found = parts[part];
  if (!found) return null;
  const number = { hour: parts.half ? hour % 12 || 12 : hour, minute, second }[part];
  if (!Array.isArray(found)) {
    const typed =
      number === undefined
        ? { example: found.value || "00:00" }
        : { text: `${number}`.padStart(isSlider(found) ? 1 : 2, "0") };
    return { control: describe(found), ...typed };
  }
  const isWanted = (text) => {
    if (part === "whole") return minutesOf(text) === hour * 60 + minute;
    return part === "half" ? /p/i.test(text) === hour >= 12 : parseInt(text, 10) === number;
  };
  const entry = found.find((it) => isWanted(labelOfEntry(it)) && !isDisabled(it));
  // A single "AM" turns into "PM" at a click.
  if (part === "half" && found.length === 1) return entry ? null : { control: describe(found[0]) };
  if (entry?.selected) return null;
  if (entry?.matches("option"))
    return { control: describe(closest(entry, "select")), index: entry.index };
  return { control: entry ? describe(entry) : null };
}
