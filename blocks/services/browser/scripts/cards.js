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
import { TITLES } from "./card-pieces.js";
import { listFrom } from "./card-values.js";
import { BUTTONS, CELLS, closest, isShown, parentOf, textOf } from "./elements.js";
import { fileIndexIn } from "./file-index.js";
import { flatCardsIn } from "./flat-cards.js";
import { isInShutDrawer } from "./layers.js";
import { boxesIn, boxOf, drawnIn, hasOwnText, inLines, MENUS } from "./layout.js";

const ITEMS = "li, article, [role=listitem], [role=article]";
const LEADS_ON = /^(view|show|see|load) (all|more)\b/i;
const TOOLBAR_HEIGHT = 48;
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
