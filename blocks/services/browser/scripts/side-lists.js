// What outweighs a page's main list and is not it: a side bar, its figures, or one card's table.

import { isInside } from "./elements.js";
import { boxOf, isNear, overlapAcross, overlapDown } from "./layout.js";

export const isNarrow = ({ root }) => boxOf(root).width < innerWidth / 4;

// Each has a figure and its caption, and they stand side by side.
const areTiles = ({ isCards, lines }) =>
  isCards &&
  lines.every((it) => it.cells.size === 2 && isNear(it.box.top, lines[0].box.top)) &&
  lines.every((it) => [...it.texts.values()].some((text) => /^\P{L}+$/u.test(text)));

function cardsAround(table, others) {
  const tablesOf = ({ lines }) => lines.map((line) => line.elements[0].querySelector("table"));
  const holdsIt = (it) =>
    it.isCards && tablesOf(it).every(Boolean) && tablesOf(it).includes(table.root);
  return table.isTable && !table.isHeaded ? others.find(holdsIt) : undefined;
}

// A side bar that is passed over may have been meant, so it is named in `passedOver`.
export function orMoreCentral(listing, listings) {
  const others = listings.filter((it) => it !== listing && it.lines.length > 1);
  const cards = cardsAround(listing, others);
  if (cards) return cards;
  const isApart = ({ root }) => !isInside(listing.root, root) && !isInside(root, listing.root);
  const isWide = ({ root, columns }) => columns.length > 1 && boxOf(root).width > innerWidth / 2;
  const wide = others.filter((it) => isApart(it) && isWide(it));
  if (areTiles(listing)) return wide[0] ?? listing;
  const box = boxOf(listing.root);
  const isBeside = ({ root }) =>
    overlapDown(boxOf(root), box) > 0 && overlapAcross(boxOf(root), box) <= 0;
  const beside = isNarrow(listing) && wide.find(isBeside);
  return beside ? { ...beside, passedOver: listing } : listing;
}
