// Values with no captions, of which a card lacks some, go to the columns whose values they resemble.

import { attribute } from "./elements.js";
import { boxOf, isNear, lookOf, withPlaces } from "./layout.js";

export const SHAPES = {
  Date: /^(\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?\.? \p{L}{3,}\.?,? \d{4}|\p{L}{3,}\.? \d\d?, \d{4})/u,
  Size: /^[\d.,]+ ?([kmgt]i?b|bytes)$/i,
  Amount:
    /^([-−+] ?)?((\p{Sc}|[A-Z]{3} ) ?-?[\d.,' ]+|[\d.,' ]+ ?(\p{Sc}|[A-Z]{3})|[\d,' ]+[.,]\d\d)$/u,
  Email: /^\S+@\S+\.\w+$/,
  File: /^[^/]+\.(pdf|csv|xlsx?|docx?|zip|txt|xml|png|jpe?g)$/i,
};

const MOST_SLOTS = 8;
const MOST_KEYS = 20;
const SAMPLE = 8;
// What it counts for if two values agree in this.
const WEIGHTS = { icon: 3, shape: 2, look: 2, pattern: 1, word: 1, left: 0.5 };
const CLEAR_LEAD = 0.9;

const shapeOf = (text) => Object.keys(SHAPES).find((it) => SHAPES[it].test(text)) ?? "";

// The picture that stands before a value in place of a caption.
function iconOf(element) {
  const near = [element.firstElementChild, element.previousElementSibling];
  const icon = near.find((it) => it?.matches("i, svg, span") && !it.textContent.trim());
  return icon ? `${attribute(icon, "class")} ${icon.innerHTML.slice(0, 200)}` : "";
}

const isPainted = (element) => getComputedStyle(element).backgroundColor !== "rgba(0, 0, 0, 0)";

function traitsOf({ element, text }) {
  const { textDecorationLine, fontStyle } = getComputedStyle(element);
  return {
    icon: iconOf(element),
    shape: shapeOf(text),
    look: [lookOf(element), isPainted(element), textDecorationLine, fontStyle].join(),
    pattern: /\d/.test(text) ? text.replace(/\p{L}+( \p{L}+)*/gu, "a").replace(/\d+/g, "9") : "",
    word: text.split(" ")[0],
    text,
    left: Math.round(boxOf(element).left),
  };
}

function resemblance(traits, others) {
  const share = (name) => others.filter((it) => it[name] === traits[name]).length / others.length;
  const sum = Object.keys(WEIGHTS).reduce((total, name) => total + WEIGHTS[name] * share(name), 0);
  // A slot that always says "Overdue" is not that of a name.
  const isFixed = others.length > 1 && others.every((it) => it.text === others[0].text);
  return isFixed && !share("text") ? sum - WEIGHTS.shape : sum;
}

// Each way to take `count` of the slots, in their order.
function choices(count, slots, from = 0) {
  if (!count) return [[]];
  const found = [];
  for (let first = from; first <= slots - count; first++)
    for (const rest of choices(count - 1, slots, first + 1)) found.push([first, ...rest]);
  return found;
}

function bestSlots(run, samples) {
  const fits = run.map(traitsOf).map((own) => samples.map((others) => resemblance(own, others)));
  const scoreOf = (slots) => slots.reduce((sum, slot, at) => sum + fits[at][slot], 0);
  const [best, second] = choices(run.length, samples.length).sort(
    (a, b) => scoreOf(b) - scoreOf(a),
  );
  return { slots: best, isGuessed: scoreOf(best) - scoreOf(second) < CLEAR_LEAD };
}

// Any number of tags, authors or files, which fill their columns from the left.
function areOfOneKind(runs) {
  const values = runs.slice(0, SAMPLE).flat();
  const isListed = ({ element, place }) => /^a\.|(^|<)li\./.test(place) || isPainted(element);
  return values.every((it) => isListed(it) && !iconOf(it.element)) && !differInShape(values);
}

function differInShape(values) {
  const shapes = new Set(values.map((it) => shapeOf(it.text)));
  return shapes.size > 1 && [...shapes].some((it) => it && it !== "File");
}

function runIn(row, place) {
  const run = [];
  while (row.has(`${place} ${run.length + 1}`)) run.push(row.get(`${place} ${run.length + 1}`));
  return run;
}

function moveToSlots(rows, place) {
  const runs = rows.map((row) => runIn(row, place));
  const size = Math.max(...runs.map((run) => run.length));
  const isShort = (run) => run.length > 0 && run.length < size;
  const full = runs.filter((run) => run.length === size).slice(0, SAMPLE);
  if (size > MOST_SLOTS || !runs.some(isShort) || areOfOneKind(full)) return;
  const samples = full[0].map((_, slot) => full.map((run) => traitsOf(run[slot])));
  for (const [y, run] of withPlaces(runs)) {
    if (!isShort(run)) continue;
    const { slots, isGuessed } = bestSlots(run, samples);
    for (const at of run.keys()) rows[y].delete(`${place} ${at + 1}`);
    for (const at of run.keys())
      rows[y].set(`${place} ${slots[at] + 1}`, { ...run[at], isGuessed });
  }
}

function edgesOf({ element, card }) {
  const [box, outer] = [boxOf(element), boxOf(card)];
  return { left: box.left - outer.left, right: outer.right - box.right };
}

// A name may be a link on some cards only, and an amount in a box of its own if it is negative.
function standsIn(one, other) {
  const [own, others] = [edgesOf(one), edgesOf(other)];
  const isInPlace = isNear(own.left, others.left) || isNear(own.right, others.right);
  const isWrapped = one.place.endsWith(`<${other.place}`) || other.place.endsWith(`<${one.place}`);
  return (
    (isInPlace || isWrapped) &&
    one.after === other.after &&
    shapeOf(one.text) === shapeOf(other.text)
  );
}

function joinStandIns(rows) {
  const firsts = new Map();
  for (const row of rows) {
    const keys = [...row.keys()];
    for (const [at, key] of withPlaces(keys))
      if (!row.get(key).caption && !firsts.has(key))
        firsts.set(key, { ...row.get(key), after: keys[at - 1] });
  }
  const countOf = (key) => rows.filter((row) => row.has(key)).length;
  const partial =
    firsts.size > MOST_KEYS ? [] : [...firsts.keys()].filter((it) => countOf(it) < rows.length);
  partial.sort((a, b) => countOf(b) - countOf(a));
  for (const [at, key] of withPlaces(partial)) {
    const isNeverBeside = (other) => !rows.some((row) => row.has(key) && row.has(other));
    const fits = (other) =>
      countOf(other) && isNeverBeside(other) && standsIn(firsts.get(key), firsts.get(other));
    const usual = partial.slice(0, at).find(fits);
    for (const row of usual ? rows.filter((it) => it.has(key)) : []) {
      row.set(usual, row.get(key));
      row.delete(key);
    }
  }
}

// A row maps keys like "place 2", for the second value in that place, to its values.
export function inSlots(rows) {
  const isSecond = ([key, value]) => key.endsWith(" 2") && !value.caption;
  const places = rows.flatMap((row) => [...row].filter(isSecond).map(([key]) => key.slice(0, -2)));
  for (const place of new Set(places)) moveToSlots(rows, place);
  // Two boxes may be any two sections, and one with a single value may be a button's.
  if (rows.length > 2) joinStandIns(rows.filter((row) => row.size > 1));
  return rows;
}

// What tells a column from its neighbours on another page, where it may have another number.
export function kindOfValues(values) {
  const kindOf = ({ element, text }) => shapeOf(text) || iconOf(element);
  const kinds = [...Map.groupBy(values.slice(0, SAMPLE), kindOf)];
  return kinds.sort(([, a], [, b]) => b.length - a.length)[0][0];
}
