// Cards with no box: each is a title that is a link, and what follows it up to the next.

import { textOf } from "./elements.js";
import { boxesIn } from "./layout.js";

const TITLES = "dt, h2, h3, h4, h5";
const MOST_PARTS = 5;

function isTitle(box) {
  const link = box.matches(TITLES) && box.querySelector("a[href]:not([href^='#'])");
  return Boolean(link) && textOf(link) !== "" && textOf(link) === textOf(box);
}

// A page's sections may have such titles too.
const isSection = (parts) =>
  parts.length > MOST_PARTS ||
  parts.some((it) => it.matches("table, ul, form") || it.querySelector("table, form"));

// The parts of each card, by its title.
export function flatCardsIn(element) {
  const boxes = element.querySelector(`:scope > :is(${TITLES})`) ? boxesIn(element) : [];
  const starts = [...boxes.keys()].filter((at) => isTitle(boxes[at]));
  const cards = starts.map((at, n) => boxes.slice(at, starts[n + 1]));
  const earlier = cards.slice(0, -1);
  const longest = Math.max(0, ...earlier.map((parts) => parts.length));
  if (longest < 2 || earlier.some(isSection)) return new Map();
  // After the last one may come a pager or a footer.
  const kinds = new Set(earlier.flat().map((it) => it.localName));
  const last = cards.at(-1).filter((it, at) => at === 0 || kinds.has(it.localName));
  return new Map([...earlier, last.slice(0, longest)].map((parts) => [parts[0], parts]));
}
