// Lists that are not tables: boxes that repeat, such as cards, files and search results.

import {
  cardsUnderHeadings,
  GROUP,
  hasGroups,
  mayBeGroups,
  throughGroups,
  underHeadings,
  withGroupNames,
} from "./card-groups.js";
import { piecesOf, TITLES } from "./card-pieces.js";
import { attribute, BUTTONS, CELLS, closest, isShown, parentOf, textOf } from "./elements.js";
import { fileIndexIn } from "./file-index.js";
import { flatCardsIn } from "./flat-cards.js";
import { isInShutDrawer } from "./layers.js";
import { around, boxesIn, boxOf, drawnIn, hasOwnText, inLines, MENUS } from "./layout.js";

const ITEMS = "li, article, [role=listitem], [role=article]";
const LEADS_ON = /^(view|show|see|load) (all|more)\b/i;
const TOOLBAR_HEIGHT = 48;
// Words by which pages' authors commonly name a value.
const FIELD_WORDS =
  /(?:^|[-_\s])(title|name|number|reference|date|due|price|amount|total|status|author|owner|customer|supplier|size|type|category|description|summary|snippet|address|location|email|phone|quantity)(?:$|\s)/i;
const SHAPES = {
  Date: /^(\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?\.? \p{L}{3,}\.?,? \d{4}|\p{L}{3,}\.? \d\d?, \d{4})/u,
  Size: /^[\d.,]+ ?([kmgt]i?b|bytes)$/i,
  Amount: /^-?((\p{Sc}|[A-Z]{3} ) ?-?[\d.,' ]+|[\d.,' ]+ ?(\p{Sc}|[A-Z]{3})|[\d,' ]+[.,]\d\d)$/u,
  Email: /^\S+@\S+\.\w+$/,
  File: /^[^/]+\.(pdf|csv|xlsx?|docx?|zip|txt|xml|png|jpe?g)$/i,
};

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

function captionTest(cards, wanted) {
  const counts = new Map();
  for (const pieces of cards) {
    for (const text of new Set(pieces.map((it) => it.text.replace(/:( .*)?$/, ""))))
      counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const isUsual = (text) => counts.get(text.replace(/:$/, "")) > cards.length / 2;
  return ({ element, text, isJoined = false }, next = null) => {
    if (isJoined) return isUsual(text) && !closest(element, TITLES) && !isButtonText(element);
    if (text.length > 40) return false;
    if (text.endsWith(":")) return true;
    if (closest(element, "dt")) return !closest(element, "a[href]");
    if (!next || element.matches(BUTTONS) || next.element.matches(BUTTONS)) return false;
    if (wanted.includes(text.toLowerCase())) return true;
    // The same words on every card, in a box with one value that differs.
    const isPair = piecesOf(parentOf(element)).length === 2;
    return cards.length > 1 && isPair && isUsual(text) && !/\d/.test(text) && !isUsual(next.text);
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
  const isCaption = captionTest(pieces, wanted);
  const rows = pieces.map((own) => valuesOf(own, isCaption));
  const fullest = [...rows].sort((a, b) => b.size - a.size);
  const valuesAt = (key) => rows.map((row) => row.get(key)).filter(Boolean);
  const found = [...new Set(fullest.flatMap((row) => [...row.keys()]))];
  // What only a few cards have comes last, so that the other columns keep their names without it.
  const isUsual = (key) => valuesAt(key).length >= rows.length / 2;
  const keys = [...found.filter(isUsual), ...found.filter((key) => !isUsual(key))];
  const first = keys.find((key) => rows.length < 2 || !isAction(valuesAt(key)));
  return {
    root,
    columns: keys.map((key) => ({ key, name: nameFor(valuesAt(key), key === first) })),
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

function shapeOf(box) {
  return new Set(drawnIn(box).map((it) => `${parentOf(it).localName}>${it.localName}`));
}

const innerOf = (box) =>
  boxesIn(box)
    .map((it) => it.localName)
    .join();

// The biggest set of an element's children that are built alike.
export function repeatsIn(element) {
  const boxes = boxesIn(element).filter((box) => !box.matches(`${CELLS}, tr, tbody, thead`));
  if (boxes.length < 2) return boxes.filter((box) => box.matches(ITEMS));
  const filled = boxes.filter((box) => textOf(box));
  const sets = [...Map.groupBy(filled, (box) => box.localName).values()];
  const sameTag = sets.sort((a, b) => b.length - a.length)[0] ?? [];
  const model = sameTag[sameTag.length >> 1];
  if (!model) return [];
  const shape = shapeOf(model);
  const isAkin = (box) => [...box.classList].some((name) => model.classList.contains(name));
  const isAlike = (box) => {
    const own = shapeOf(box);
    const shared = [...own].filter((it) => shape.has(it)).length / Math.max(own.size, shape.size);
    return isAkin(box) ? shared >= 0.25 : shared >= 0.6 || (box.matches(ITEMS) && own.size > 1);
  };
  // A bar that stays put above the cards is none of them.
  const staysPut = (box) => /sticky|fixed/.test(getComputedStyle(box).position);
  // One card may be a link or an article where the others are plain boxes.
  const isOdd = (box) =>
    (isAkin(box) && innerOf(box) === innerOf(model)) ||
    (box.matches("article") && sameTag.length > 1);
  const isCard = (box) => (box.localName === model.localName ? isAlike(box) : isOdd(box));
  const alike = filled.filter((box) => isCard(box) && staysPut(box) === staysPut(model));
  return alike.length > 1 && alike.length >= filled.length / 3 ? alike : [];
}

// A link is only one line high, whatever it holds.
const isLow = (box) => [box, ...boxesIn(box)].every((it) => boxOf(it).height < TOOLBAR_HEIGHT);

// Low boxes in one line, such as "Watch 3" beside "Star 12".
const isToolbar = (boxes) =>
  boxes.length > 1 &&
  boxes.every((box) => isLow(box) && boxOf(box).width < innerWidth / 4) &&
  inLines(boxes, boxOf).length === 1;

// A first or last box with a button and none of the others' values, such as "Add a person".
function withoutBars(list, wanted) {
  const { lines, root } = list;
  const isUsual = (key) => lines.filter((it) => it.cells.has(key)).length > lines.length / 2;
  const isBar = ({ cells, elements: [box] }) =>
    cells.size < 3 &&
    ![...cells.keys()].some(isUsual) &&
    box.querySelector(BUTTONS) &&
    !box.querySelector(TITLES);
  const bars = lines.length > 3 ? [lines[0], lines.at(-1)].filter(isBar) : [];
  const leadsOn = ({ elements: [box] }) => LEADS_ON.test(textOf(box));
  if (lines.length > 2 && lines.findIndex(leadsOn) === lines.length - 1) bars.push(lines.at(-1));
  const kept = lines.filter((it) => !bars.includes(it)).map((it) => it.elements[0]);
  return bars.length ? listFrom(root, kept, wanted) : list;
}

function groupedListIn(element, wanted) {
  const groups = boxesIn(element).filter((box) => textOf(box));
  const cards = cardsUnderHeadings(groups);
  if (!cards.length) return null;
  const list = listFrom(element, cards, wanted);
  const isOwnValue = list.columns.some((it) => it.name.toLowerCase() === GROUP);
  return isOwnValue ? null : withGroupNames(list, groups);
}

export function listsIn(elements, wanted) {
  const lists = [];
  for (const element of elements) {
    if (element.localName === "slot" || element.matches("svg, svg *, html")) continue;
    const index = fileIndexIn(element);
    if (index) lists.push(index);
    if (hasOwnText(element) || closest(element, `${MENUS}, [role=alert]`)) continue;
    const grouped = wanted.includes(GROUP) && groupedListIn(element, wanted);
    if (grouped && hasGroups(grouped)) lists.push(grouped);
    const flat = flatCardsIn(element);
    if (flat.size) lists.push(listFrom(element, [...flat.keys()], wanted, (it) => flat.get(it)));
    const boxes = flat.size ? [] : repeatsIn(element);
    if (!boxes.length || isToolbar(boxes) || isInShutDrawer(element)) continue;
    const isForm = boxes.some((box) => box.querySelector("form, table, [type=password]"));
    const hasMore = boxes.filter((box) => box.querySelector("h1, main, nav")).length > 0;
    if (hasMore || (isForm && boxes.length < 3 && !boxes[0].matches(ITEMS))) continue;
    const cards = throughGroups(boxes);
    const list = withoutBars(listFrom(element, cards, wanted), wanted);
    const doubt = cards === boxes && !wanted.length && mayBeGroups(boxes) ? "nested" : undefined;
    lists.push({ ...withGroupNames(underHeadings(list), boxes), doubt });
  }
  return lists;
}

// A list of one card has nothing that repeats. It is the smallest box with all the wanted columns.
export function loneCards(elements, wanted) {
  const isSmall = (box) => box.children.length && box.textContent.length < 1500;
  return elements
    .filter((box) => isSmall(box) && isShown(box) && !box.matches("body, main, svg, svg *"))
    .filter((box) => !closest(box, `${MENUS}, ${CELLS}`) && !box.querySelector("h1, table"))
    .reverse()
    .map((box) => ({ ...listFrom(box, [box], wanted), isLone: true }));
}
