// What stands around a list's cards: boxes that group them, and a line of headings.

import { piecesOf } from "./card-pieces.js";
import { isInside, textOf } from "./elements.js";
import { boxesIn, kindOf, lookOf } from "./layout.js";

export const GROUP = "group";
export const hasGroups = (list) => list.columns.some((it) => it.key === GROUP);

const sizeOf = (boxes) => boxes.reduce((sum, box) => sum + piecesOf(box).length, 0);

// `kind` is that of the other groups' cards, for a group that has only one.
function cardsIn(group, kind = "") {
  const holders = [group, ...boxesIn(group).filter((it) => it.matches("ul, ol, div"))];
  const isCard = (it) => piecesOf(it).length > 1 && !piecesOf(it)[0].text.endsWith(":");
  const sets = holders.map((holder) => boxesIn(holder).filter(isCard));
  const isOfKind = (set) => Number(set.length > 0 && kindOf(set[0]) === kind);
  return sets.reverse().sort((a, b) => b.length - a.length || isOfKind(b) - isOfKind(a))[0];
}

function cardsInEach(groups) {
  const [fullest] = groups.map((it) => cardsIn(it)).sort((a, b) => b.length - a.length);
  return groups.map((it) => cardsIn(it, fullest.length ? kindOf(fullest[0]) : ""));
}

// A group with a list of its own may have more values than its heading, such as a day's total.
function itemsIn(group) {
  const lists = group.querySelectorAll("ul, ol");
  const items = lists.length === 1 ? cardsIn(lists[0]) : [];
  return sizeOf([group]) > sizeOf(items) ? items : [];
}

// Whether boxes that were read as cards may as well be groups, each with its own number of items.
export function mayBeGroups(boxes) {
  const inner = boxes.map(itemsIn);
  const sizes = new Set(inner.map((items) => items.length));
  return sizes.size > 1 && !sizes.has(0) && new Set(inner.flat().map(lookOf)).size === 1;
}

// Where groups are expected, there may be only one, or one card in each.
export function cardsUnderHeadings(groups) {
  const inner = cardsInEach(groups);
  const isHeaded = (group, at) => inner[at].length && sizeOf([group]) === sizeOf(inner[at]) + 1;
  const cards = inner.flat();
  if (groups.every(isHeaded) && new Set(cards.map(kindOf)).size === 1) return cards;
  const items = groups.map(itemsIn);
  return items.every((it) => it.length) ? items.flat() : [];
}

// Cards may stand in lines or under headings, a few in each box.
export function throughGroups(boxes) {
  if (boxes.every((box) => box.matches("a[href]"))) return boxes;
  const inner = cardsInEach(boxes);
  const cards = inner.flat();
  const startOf = (card) => piecesOf(card)[0].text;
  // Each box having "12 open" and "3 closed" makes those its values.
  const wordsOf = (set) => set.map((it) => textOf(it).replace(/[\d.,]/g, "")).join();
  const areFigures =
    boxes.length > 2 &&
    new Set(inner.map(wordsOf)).size === 1 &&
    new Set(inner[0].map((it) => wordsOf([it]))).size > 1;
  // Each box having a title's line and then a line of tags makes those its parts.
  const differ = ([first, second]) => second && lookOf(first) !== lookOf(second);
  const several = inner.filter((set) => set.length > 1);
  const isOfEach = new Set(several.map((set) => lookOf(set[0]))).size === 1;
  const areParts = boxes.length > 1 && isOfEach && several.every(differ);
  const areCards =
    !areFigures &&
    !areParts &&
    cards.length > boxes.length &&
    new Set(cards.map(kindOf)).size === 1 &&
    new Set(cards.map(startOf)).size > cards.length * 0.8 &&
    sizeOf(cards) >= sizeOf(boxes) - boxes.length;
  return areCards ? cards : boxes;
}

// A group's heading, such as the day over its payments, is a value of each of its cards.
export function withGroupNames(list, groups) {
  const cards = list.lines.map((line) => line.elements[0]);
  const isInCard = ({ element }) => cards.some((card) => isInside(element, card));
  if (cards.some((card) => groups.includes(card))) return list;
  const headings = groups.map((group) => piecesOf(group)[0]);
  if (headings.some((piece) => !piece || isInCard(piece))) return list;
  for (const { elements, cells, texts } of list.lines) {
    const heading = headings[groups.findIndex((group) => isInside(elements[0], group))];
    cells.set(GROUP, heading.element);
    texts.set(GROUP, heading.text);
  }
  return { ...list, columns: [...list.columns, { key: GROUP, name: "Group" }] };
}

// Headings may be built like the cards under them, where the values do not line up in columns.
export function underHeadings(list) {
  const [first, ...rest] = list.lines;
  const keys = list.columns.map((column) => column.key);
  if (rest.length < 2 || keys.length < 2 || first.cells.size < keys.length) return list;
  const looksOf = (lines) => new Set(lines.map((line) => lookOf(line.elements[0])));
  const hasFigures = (key) => rest.every((line) => /\d/.test(line.texts.get(key)));
  const isName = (text) => text.length < 30 && !/\d/.test(text);
  const areHeadings =
    looksOf(rest).size === 1 &&
    looksOf(list.lines).size === 2 &&
    [...first.texts.values()].every(isName) &&
    !first.elements[0].querySelector("a[href]") &&
    keys.some(hasFigures);
  if (!areHeadings) return list;
  return {
    ...list,
    columns: keys.map((key) => ({ key, name: first.texts.get(key) })),
    lines: rest,
  };
}
