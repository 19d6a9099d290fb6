// Which of a page's listings a block means, and finds that one again after it has been drawn anew.

import { GROUP, hasGroups } from "./card-groups.js";
import { listsIn, loneCards } from "./cards.js";
import {
  closest,
  FIELDS,
  HEADINGS,
  isInside,
  isShown,
  parentOf,
  TABLES,
  textOf,
} from "./elements.js";
import { isInModal, shownSince } from "./layers.js";
import { boxOf, drawnIn, isAside, MENUS, overlapAcross, precedes } from "./layout.js";
import { FEW_ROWS, hasColumns, listingsIn, plain, sharedColumns } from "./listings.js";
import { emptyNotices } from "./notices.js";
import { isNarrow, orMoreCentral } from "./side-lists.js";

const MANY_ROWS = 20;

const isMain = (it) => it.worth && !isAside(it.root);
const isSureTable = (it) =>
  isMain(it) && (it.isMarked ? it.lines.length : !it.root.querySelector("select, input"));

const cellsIn = ({ lines }) => lines.flatMap((line) => [...line.cells.values()].filter(Boolean));

// A legend, or figures about the list, with nothing to click.
function isSummary(table) {
  const hasWords = cellsIn(table).some((cell) => /\p{L}{4}/u.test(textOf(cell)));
  const hasControl = table.root.querySelector(`a[href], button, ${FIELDS}`);
  return table.lines.length === 1 && !hasControl && !(table.isMarked && hasWords);
}

// A list that outweighs a small table by far, above or under it.
function rivalOf(table, listings) {
  const box = boxOf(table.root);
  const isApart = ({ root }) => !isInside(root, table.root) && !isInside(table.root, root);
  const outweighs = (it) =>
    it.lines.length > FEW_ROWS &&
    cellsIn(it).length >= 3 * cellsIn(table).length &&
    boxOf(it.root).width > innerWidth / 2 &&
    overlapAcross(boxOf(it.root), box) > 0;
  const isSmall = table.lines.length > 0 && table.lines.length <= FEW_ROWS;
  return isSmall ? listings.find((it) => isMain(it) && isApart(it) && outweighs(it)) : undefined;
}

function mainListing() {
  const fewest = (it) => (it.isHeaded && !isNarrow(it) ? FEW_ROWS : MANY_ROWS);
  const isBig = (it) => isSureTable(it) && it.lines.length > fewest(it);
  const listings = listingsIn(document.body, [], (marked) => marked.some(isBig));
  const isOpened = ({ root, isHeaded, worth }) =>
    worth && isHeaded && shownSince(root) > 0 && isInModal(root);
  const likeliest = listings.find(isOpened) ?? likeliestOf(listings);
  const best =
    likeliest && !isOpened(likeliest)
      ? orMoreCentral(likeliest, listings.filter(isMain))
      : likeliest;
  const rival = best && !isOpened(best) ? rivalOf(best, listings) : undefined;
  return rival && isSummary(best) ? rival : best && { ...best, rival: rival ?? best.passedOver };
}

function likeliestOf(listings) {
  const isEmptyTable = (it) => isMain(it) && it.isMarked;
  const best =
    listings.find((it) => isMain(it) && (it.isMarked || it.isTable)) ??
    listings.find((it) => isMain(it) && (it.isHeaded || it.lines.length > 1)) ??
    listings.find((it) => it.worth && it.isTable && !closest(it.root, MENUS));
  if (!best || isEmptyTable(best) || (isMain(best) && best.isHeaded)) return best;
  // What is left may be a page's filters or its side bar, where the list itself is absent.
  return emptyNotices().some((notice) => speaksFor(notice, best)) ? null : best;
}

// A notice at the side of a wide list is about something else, such as a basket.
function speaksFor(notice, { root, lines }) {
  const box = boxOf(root);
  const isBeside = box.width > innerWidth / 2 && overlapAcross(boxOf(notice), box) <= 0;
  // A bare count, like "0 alerts", says less than a page full of records.
  const isOutweighed = /^0/.test(textOf(notice)) && box.width > innerWidth / 2 && lines.length > 9;
  return !isInside(notice, root) && !isBeside && !isOutweighed;
}

function listingAt(anchor, wanted) {
  const follows = ({ root }) => precedes(anchor, root);
  const own = (listings) =>
    listings.find(({ root }) => root === anchor) ??
    listings.find((it) => it.worth && anchor.matches(TABLES) && isInside(anchor, it.root)) ??
    listings.find((it) => it.worth && it.root === closest(anchor, TABLES));
  const listings = listingsIn(document.body, wanted, own);
  const real = listings.filter((it) => it.worth && !(it.isCards && isHeadedBy(it, anchor)));
  const fitting = wanted.length ? real.filter((it) => sharedColumns(it, wanted)) : real;
  // A list in the page's next column may begin higher up than the heading's own.
  const isAway = ({ root }) => Number(boxOf(root).left >= boxOf(parentOf(anchor) ?? anchor).right);
  const inOrder = fitting
    .filter(follows)
    .sort((a, b) => isAway(a) - isAway(b) || boxOf(a.root).top - boxOf(b.root).top);
  const found =
    own(listings) ??
    fitting.find((it) => isInside(it.root, anchor)) ??
    fitting.find((it) => isInside(anchor, it.root) && !it.isCards && !endsAbove(it, anchor)) ??
    inOrder.find((it) => !it.isCards || it.lines.length > 1 || wanted.length) ??
    fitting.find((it) => isInside(anchor, it.root));
  return found && !isInside(anchor, found.root) && isCutOff(anchor, found) ? null : found;
}

// A grid in several parts has a root that holds other things too.
const endsAbove = ({ lines }, anchor) =>
  anchor.matches(HEADINGS) && lines.length > 0 && lines.at(-1).box.bottom <= boxOf(anchor).top;

// Sections that each begin with a heading repeat too, but the list that is meant is inside one.
const isHeadedBy = (list, anchor) =>
  list.lines.some(
    ({ elements }) => isInside(anchor, elements[0]) && elements[0].querySelector("table, ul, ol"),
  );

// Whether the section that a heading begins ends, with a notice that it is empty, before the listing.
function isCutOff(anchor, { root }) {
  const isBetween = (it) =>
    precedes(anchor, it) && root.compareDocumentPosition(it) === Node.DOCUMENT_POSITION_PRECEDING;
  return (
    anchor.matches("h1, h2, h3, h4, h5, h6") &&
    [...document.querySelectorAll(anchor.localName)].some(
      (it) => isShown(it) && textOf(it) && isBetween(it),
    )
  );
}

function listingWith(wanted) {
  const fits = (it) => hasColumns(it, wanted) && (it.worth || it.isCards);
  const listings = listingsIn(document.body, wanted, (marked) => marked.some(fits));
  const [nearest] = listings
    .filter((it) => it.worth && it.isHeaded && sharedColumns(it, wanted))
    .sort((a, b) => sharedColumns(b, wanted) - sharedColumns(a, wanted));
  // A grid may have the other columns out of view, so the one that comes nearest is looked at.
  const found = listings.find(fits) ?? nearest;
  if (found?.worth) return found;
  // Any boxes that repeat may have a "Title" and a "Text".
  if (emptyNotices().length) return null;
  if (found) return found;
  const lone = loneCards(drawnIn(document.body), wanted).find(fits);
  const wide = listings.find((it) => isMain(it) && it.isHeaded);
  return lone ? { ...lone, worth: 1 } : wide;
}

// The listing at, in or after `anchor`. With none, the one with these columns, or the main one.
export function chooseListing(anchor, columns) {
  const wanted = columns.map(plain);
  if (!document.body) return null;
  const found = anchor
    ? listingAt(anchor, wanted)
    : wanted.length
      ? listingWith(wanted)
      : mainListing();
  return found ? { ...found, wanted, shared: sharedColumns(found, wanted) } : null;
}

// The same listing, as it is drawn now.
export function redrawn(listing) {
  const { root, wanted = [] } = listing;
  if (!root.isConnected) return null;
  if (listing.isLone) return listing;
  if (listing.isCards && !listing.isTable) {
    const [found] = listsIn([root], hasGroups(listing) ? [...wanted, GROUP] : wanted);
    return { ...listing, lines: [], ...found };
  }
  const keys = new Set(listing.columns.map((column) => column.key));
  const isSame = (it) => (it.isTable || !it.isCards) && it.lines.length;
  const listings = listingsIn(root, wanted, (marked) => marked.some(isSame));
  const found =
    listings.find((it) => isSame(it) && it.root === root) ??
    listings.find((it) => isSame(it) && it.columns.some(({ key }) => keys.has(key)));
  if (!found) return { ...listing, lines: [] };
  // A table's header may be another table's, which is not under its root.
  const lostHead = listing.isHeaded && !found.isHeaded;
  return {
    ...(lostHead ? chooseListing(root, wanted) : found),
    root,
    wanted,
    worth: listing.worth,
  };
}
