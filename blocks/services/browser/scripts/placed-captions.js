// Captions that only their place ties to their fields, as in a grid or on a form laid out in pixels.

import { BUTTONS, closest, FIELDS, isShown, labelsOf, textOf } from "./elements.js";
import {
  ancestorsOf,
  boxOf,
  drawnIn,
  hasOwnText,
  lookOf,
  oncePerTask,
  overlapAcross,
  overlapDown,
  SLACK,
} from "./layout.js";

const ENTRIES = `:is(${FIELDS}):not([type=checkbox], [type=radio], [type=submit], [type=button])`;
const MOST_FIELDS = 60;
const MOST_TEXTS = 200;
const LINE_GAP = 30;

const within = (gap, most) => (gap > -SLACK && gap < most ? gap : Infinity);
// For each side, how far from a field something stands there.
const GAPS = {
  left: (it, field) =>
    overlapDown(it, field) > SLACK ? within(field.left - it.right, innerWidth) : Infinity,
  over: (it, field) =>
    overlapAcross(it, field) > SLACK ? within(field.top - it.bottom, LINE_GAP) : Infinity,
  under: (it, field) =>
    overlapAcross(it, field) > SLACK ? within(it.top - field.bottom, LINE_GAP) : Infinity,
};

// By field, if every field has a text of its own on the same side, and these all look alike.
function pairsIn(box) {
  const fields = [...box.querySelectorAll(ENTRIES)].filter(isShown);
  if (fields.length < 2 || fields.length > MOST_FIELDS) return new Map();
  const isWords = (it) =>
    hasOwnText(it) && /\p{L}/u.test(it.textContent) && !closest(it, `${BUTTONS}, ${FIELDS}`);
  const texts = drawnIn(box).filter((it) => isWords(it) && isShown(it));
  if (texts.length > MOST_TEXTS || texts.some((it) => it.querySelector(FIELDS))) return new Map();
  const places = new Map([...texts, ...fields].map((it) => [it, boxOf(it)]));
  for (const [side, gapOf] of Object.entries(GAPS)) {
    const nearestTo = (field) => {
      const gap = (it) => (it === field ? Infinity : gapOf(places.get(it), places.get(field)));
      return [...places.keys()]
        .filter((it) => gap(it) < Infinity)
        .sort((a, b) => gap(a) - gap(b))[0];
    };
    const captions = fields.map(nearestTo);
    if (!captions.every((it) => texts.includes(it)) || new Set(captions).size < fields.length)
      continue;
    // What stands under a field is mostly its help.
    if (side === "under" && texts.length > fields.length) continue;
    if (new Set(captions.map(lookOf)).size === 1)
      return new Map(fields.map((field, at) => [field, textOf(captions[at])]));
  }
  return new Map();
}

// Each field of a form asks for all the others.
const knownPairsIn = oncePerTask(pairsIn);

// `inOrder` is the text that comes before the field in the markup, and holds unless its place differs.
export function orPlacedCaption(field, inOrder) {
  if (!field.matches(ENTRIES) || labelsOf(field).length) return inOrder;
  const boxes = ancestorsOf(field).slice(0, 4);
  const pairs = boxes.map(knownPairsIn).findLast((it) => it.has(field));
  const own = pairs?.get(field);
  if (!own) return inOrder;
  const isAnothers = (text) => !own.includes(text) && inOrder.includes(text);
  const isOwn = inOrder && ![...pairs.values()].some(isAnothers);
  return isOwn ? inOrder : own;
}
