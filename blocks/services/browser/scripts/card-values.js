// Puts the values of cards into columns, and names those.

import { piecesOf, TITLES } from "./card-pieces.js";
import { inSlots, kindOfValues, SHAPES } from "./card-slots.js";
import { withStates } from "./card-states.js";
import { attribute, BUTTONS, closest, isInside, parentOf } from "./elements.js";
import { around, boxOf, drawnIn, inLines } from "./layout.js";

// Words by which pages' authors commonly name a value.
const FIELD_WORDS =
  /(?:^|[-_\s])(title|name|number|reference|date|due|price|amount|total|status|author|owner|customer|supplier|size|type|category|description|summary|snippet|address|location|email|phone|quantity)(?:$|\s)/i;
const FIGURE = /^\D{0,3}\d[\d.,' ]*\D{0,3}$/;
const NEARLY_ALL = 0.8;

const markOf = (node, telling) => [...node.classList].find((it) => telling.has(it)) ?? "";

function placeOf(element, card, telling) {
  const steps = [];
  for (let node = element; node !== card; node = parentOf(node))
    steps.push(`${node.localName}.${markOf(node, telling)}`);
  return steps.join("<");
}

// The classes that tell a card's values apart, and not one card from another, like "paid".
function tellingClasses(cards) {
  const counts = classCounts(cards);
  const usual = new Set([...counts.keys()].filter((it) => counts.get(it) === cards.length));
  const telling = new Set(usual);
  const unmarked = cards
    .flatMap((card) => drawnIn(card).slice(1))
    .filter((it) => !markOf(it, usual) && it.textContent.trim());
  const nestingOf = (it) =>
    `${it.localName}<${parentOf(it).localName}.${markOf(parentOf(it), usual)}`;
  // Values that some cards lack would otherwise take each other's place.
  for (const alike of Map.groupBy(unmarked, nestingOf).values()) {
    const names = firstClasses(alike);
    if (names.length === 1) telling.add(names[0]);
    const sideBySide = [...Map.groupBy(alike, parentOf).values()].map(firstClasses);
    for (const name of sideBySide.filter((it) => it.length > 1).flat())
      if (counts.get(name) > 1) telling.add(name);
  }
  return telling;
}

const firstClasses = (elements) => [...new Set(elements.map((it) => it.classList[0]))];

function classCounts(cards) {
  const counts = new Map();
  for (const card of cards) {
    for (const name of new Set(drawnIn(card).flatMap((it) => [...it.classList])))
      counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

// A card's values, each under its caption if it has one, or else under its place.
function valuesOf(pieces, isCaption) {
  const values = new Map();
  const add = (key, value) => {
    let copy = 1;
    while (values.has(`${key} ${copy}`)) copy++;
    values.set(`${key} ${copy}`, value);
  };
  for (let at = 0; at < pieces.length; at++) {
    const [piece, next] = [pieces[at], pieces[at + 1]];
    const [, caption, rest] = piece.text.match(/^(\p{L}[\p{L} .#/]{0,30}): (.+)$/u) ?? [];
    if (piece.caption) add(piece.caption, piece);
    else if (isCaption(piece, next)) {
      const name = piece.text.replace(/\s*:$/, "");
      const isEmpty = !next || next.text.endsWith(":") || next.element.matches(`dt, ${BUTTONS}`);
      const isLink = next?.element.matches("a") && parentOf(next.element).contains(piece.element);
      if (isEmpty && !isLink) add(name, { ...piece, text: "", caption: name });
      else add(name, { ...pieces[++at], caption: name });
    } else if (caption && isCaption({ ...piece, text: `${caption}:`, isJoined: true }))
      add(caption, { ...piece, text: rest, caption });
    else add(piece.place, piece);
  }
  return values;
}

// A link may also be around all of a card's values.
const isButtonText = (element) =>
  Boolean(closest(element, BUTTONS)) && piecesOf(closest(element, BUTTONS)).length < 2;

// Whether most cards have these very words.
function usualTest(cards) {
  const counts = new Map();
  for (const pieces of cards) {
    for (const text of new Set(pieces.map((it) => it.text.replace(/:( .*)?$/, ""))))
      counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return (text) => counts.get(text.replace(/:$/, "")) > cards.length / 2;
}

// Tiles like "12 Orders" and "3 Returns" have their captions last.
function withCaptionsFirst(pieces, isUsual) {
  const isTile = (figure, at) => {
    const words = pieces[at + 1];
    if (!words || !FIGURE.test(figure.text) || /\d/.test(words.text)) return false;
    const box = figure.element === words.element ? figure.element : parentOf(figure.element);
    return isUsual(words.text) && isInside(words.element, box) && piecesOf(box).length === 2;
  };
  const starts = [...pieces.keys()].filter((at) => isTile(pieces[at], at));
  if (starts.length < 2) return pieces;
  return pieces.flatMap((piece, at) => {
    if (starts.includes(at)) return [{ ...piece, caption: pieces[at + 1].text }];
    return starts.includes(at - 1) ? [] : [piece];
  });
}

function captionTest(isUsual, isLone, wanted) {
  return ({ element, text, isJoined = false }, next = null) => {
    if (isJoined) return isUsual(text) && !closest(element, TITLES) && !isButtonText(element);
    if (text.length > 40) return false;
    if (text.endsWith(":")) return true;
    if (closest(element, "dt")) return !closest(element, "a[href]");
    if (!next || element.matches(BUTTONS) || next.element.matches(BUTTONS)) return false;
    if (wanted.includes(text.toLowerCase())) return true;
    // The same words on every card, in a box with one value that differs.
    const leadsIt = next.element !== element && isInside(next.element, element);
    const box = leadsIt ? element : parentOf(element);
    const isPair = piecesOf(box).length === 2 && isInside(next.element, box);
    const isValue = !isUsual(next.text) || (leadsIt && /\d/.test(next.text));
    return !isLone && isPair && isUsual(text) && !/\d/.test(text) && isValue;
  };
}

function nameFor(values, isFirst) {
  const [{ element, caption, text, card }] = values;
  if (caption) return caption;
  for (let node = element; node !== card; node = parentOf(node)) {
    const given = attribute(node, "data-label") || attribute(node, "itemprop");
    const word = given || attribute(node, "class").match(FIELD_WORDS)?.[1];
    if (word) return word[0].toUpperCase() + word.slice(1);
    if (piecesOf(parentOf(node)).length > 1) break;
  }
  if (closest(element, TITLES)) return "Title";
  const shape = Object.keys(SHAPES).find((it) => values.every(({ text }) => SHAPES[it].test(text)));
  if (shape) return shape;
  if (isFirst) return "Title";
  return isAction(values) ? text : "Text";
}

// A button that says the same on every card.
function isAction(values) {
  const [{ element, text, card }] = values;
  const isButton = isButtonText(element) && closest(element, BUTTONS) !== card;
  return isButton && values.every((it) => it.text === text) && text.length < 30;
}

// `wanted` are the columns asked for, in lower case. On a lone card, only they show what is a caption.
// `partsOf` gives the elements of a card that has no box of its own.
export function listFrom(root, boxes, wanted = [], partsOf = (box) => [box]) {
  const placed = boxes.map((element) => ({ element, box: around(partsOf(element).map(boxOf)) }));
  const cards = inLines(placed, (card) => card.box).flat();
  const telling = tellingClasses(boxes);
  const piecesIn = (card, at) =>
    piecesOf(card).map((it) => {
      const place = placeOf(it.element, card, telling) + (at ? `<${card.localName}` : "");
      return { ...it, card, place };
    });
  const pieces = cards.map(({ element }) => partsOf(element).flatMap(piecesIn));
  const isUsualText = usualTest(pieces);
  const isCaption = captionTest(isUsualText, cards.length < 2, wanted);
  const rows = inSlots(
    cards.map(({ element }, y) => {
      const own = withStates(pieces[y], partsOf(element), isUsualText);
      return valuesOf(withCaptionsFirst(own, isUsualText), isCaption);
    }),
  );
  const fullest = [...rows].sort((a, b) => b.size - a.size);
  const valuesAt = (key) => rows.map((row) => row.get(key)).filter(Boolean);
  const found = [...new Set(fullest.flatMap((row) => [...row.keys()]))];
  // What only a few cards have comes last, so that the other columns keep their names without it.
  const isUsual = (key) => valuesAt(key).length >= rows.length / 2;
  const keys = [...found.filter(isUsual), ...found.filter((key) => !isUsual(key))];
  const titles = keys.filter((key) => rows.length < 2 || !isAction(valuesAt(key)));
  const isOfNearlyAll = (key) => valuesAt(key).length >= rows.length * NEARLY_ALL;
  const isHeading = (key) => isUsual(key) && closest(valuesAt(key)[0].element, TITLES);
  const first = titles.find(isHeading) ?? titles.slice(0, 2).find(isOfNearlyAll) ?? titles[0];
  const columnAt = (key, values = valuesAt(key)) => ({
    key,
    name: nameFor(values, key === first),
    kind: kindOfValues(values),
    isGuessed: values.some((it) => it.isGuessed),
    isState: values[0].isState,
  });
  return {
    root,
    columns: keys.map((key) => columnAt(key)),
    lines: cards.map(({ element, box }, y) => ({
      cells: new Map([...rows[y]].map(([key, value]) => [key, value.element])),
      texts: new Map([...rows[y]].map(([key, value]) => [key, value.text])),
      index: Number(attribute(element, "aria-posinset")) || null,
      box,
      elements: partsOf(element),
    })),
    isCards: true,
    stated: Number(attribute(boxes[0], "aria-setsize")),
  };
}
