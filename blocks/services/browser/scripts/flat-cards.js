// Cards with no box: each is a title, and what follows it up to the next.

import { piecesOf } from "./card-pieces.js";
import { textOf } from "./elements.js";
import { boxesIn, kindOf } from "./layout.js";

const TITLES = "dt, h2, h3, h4, h5";
const MOST_PARTS = 5;

const isAllLink = (box) => {
  const link = box.querySelector("a[href]:not([href^='#'])");
  return Boolean(link) && textOf(link) !== "" && textOf(link) === textOf(box);
};
const holdsSeveral = (part) => !part.matches("p, dd") && piecesOf(part).length > 1;

// A page's sections and a list's groups have titles too.
function isSection(parts) {
  const boxes = parts.filter(holdsSeveral).map(kindOf);
  return (
    parts.length > MOST_PARTS ||
    new Set(boxes).size < boxes.length ||
    parts.some((it) => it.matches("table, ul, form") || it.querySelector("table, form"))
  );
}

function cardsAt(boxes, isTitle) {
  const starts = [...boxes.keys()].filter((at) => isTitle(boxes[at]));
  const earlier = starts.slice(0, -1).map((at, n) => boxes.slice(at, starts[n + 1]));
  const longest = Math.max(0, ...earlier.map((parts) => parts.length));
  if (longest < 2 || earlier.some(isSection)) return [];
  // After the last one may come a pager or a footer.
  const tags = new Set(earlier.flat().map((it) => it.localName));
  const last = boxes.slice(starts.at(-1)).filter((it, at) => at === 0 || tags.has(it.localName));
  return [...earlier, last.slice(0, longest)];
}

// Where no linked heading marks them, only their being all alike does.
function areRegular(cards) {
  const patterns = new Set(cards.map((parts) => parts.map(kindOf).join()));
  const isPlain = ([title, ...rest]) =>
    rest.every((it) => !holdsSeveral(it) && kindOf(it) !== kindOf(title));
  return cards.length > 2 && patterns.size === 1 && cards.every(isPlain);
}

// The parts of each card, by its title.
export function flatCardsIn(element) {
  const boxes = element.children.length > 3 ? boxesIn(element) : [];
  const linked = cardsAt(boxes, (it) => it.matches(TITLES) && isAllLink(it));
  const tests = [
    (it) => it.matches(TITLES) && !it.matches("dt"),
    (it) => it.matches("div, p") && isAllLink(it),
  ];
  const cards = linked.length ? linked : tests.map((it) => cardsAt(boxes, it)).find(areRegular);
  return new Map((cards ?? []).map((parts) => [parts[0], parts]));
}
