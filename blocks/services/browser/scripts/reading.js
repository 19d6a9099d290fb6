// What Python asks about a listing while it reads it. A listing goes by the number of its root.

import { cellValue, hasNamelessIcon } from "./cells.js";
import { all, closest, HEADINGS, isClear, isInside, textOf } from "./elements.js";
import { describe, elementNumbered } from "./facts.js";
import { isBareTickBox } from "./grids.js";
import { wasSearchedFor } from "./highlights.js";
import { isInModal } from "./layers.js";
import {
  ancestorsOf,
  boxOf,
  drawnIn,
  hasOwnText,
  MENUS,
  median,
  overlapAcross,
  overlapDown,
} from "./layout.js";
import { listingAround, listingsIn, namesOf, opened } from "./listings.js";
import { chooseListing, redrawn } from "./meant-listing.js";
import { emptyNotices } from "./notices.js";
import { pagerOf } from "./pagers.js";
import { ACROSS, DOWN, frameOf, paneOf, roomBelow, scrollPane } from "./panes.js";
import { TICK_BOXES } from "./ticked-values.js";
import { awaitsValue } from "./values.js";
import { likeness, PARTLY } from "./words.js";

const LINKS = "a[href]:not([href^='javascript:']):not([href='#'])";
const LOADING =
  /^(loading|please wait|processing|fetching|wird geladen|chargement|cargando)\b.{0,30}$|^(generating|searching|calculating|updating|refreshing)\b.{0,30}(…|\.\.\.)$/i;
const PLACEHOLDER = /^(loading\W*|\.\.\.|…)?$/i;

// Before a row and under no heading, such a box is there to select the row.
const isUnticked = (cell) =>
  Boolean(cell.querySelector(`${TICK_BOXES}, [role=checkbox]`)) && cellValue(cell) === "false";

// A line's values as `{ key: [text, link] }`.
export function valuesIn({ cells, texts }, columns) {
  const selecting = columns.filter((it) => it.selectsRows).map((it) => it.key);
  const leading = columns[0]?.name === "" ? columns[0].key : null;
  const values = {};
  for (const [key, cell] of cells) {
    if (!cell) continue;
    const link = cell.querySelector(LINKS) ?? closest(cell, LINKS);
    const isSelection =
      (selecting.includes(key) && isBareTickBox(cell)) || (key === leading && isUnticked(cell));
    values[key] = [isSelection ? "" : (texts?.get(key) ?? cellValue(cell)), link?.href ?? null];
  }
  return values;
}

// The headings over icons that have no name, and so read as blank.
export function unreadColumns(root) {
  const { columns, lines } = opened.get(root);
  const isUnread = ({ key }) =>
    lines
      .slice(0, 50)
      .some(
        ({ cells, isBanner }) => !isBanner && cells.get(key) && hasNamelessIcon(cells.get(key)),
      );
  return columns.filter((it) => it.name && isUnread(it)).map((it) => it.name);
}

export function open(listing) {
  opened.set(listing.root, listing);
  const { root, worth, shared = 0, twins = 0, rival = null } = listing;
  return {
    ...describe(root),
    worth,
    shared,
    twins,
    rival: rival && namesOf(rival),
    is_headed: Boolean(listing.isHeaded),
    is_cards: Boolean(listing.isCards),
  };
}

export function openListing(anchor, columns) {
  const listing = chooseListing(anchor, columns);
  return listing && open(listing);
}

export function openListingAround(element) {
  const found = listingAround(element);
  return found && open(found.listing);
}

// Those in which a row that is not in sight may be.
export function openListings() {
  const listings = document.body ? listingsIn(document.body) : [];
  const likely = listings.filter(
    (it) => it.worth && it.lines.length > (it.isHeaded ? 0 : 1) && !closest(it.root, MENUS),
  );
  const headed = likely.filter((it) => it.isHeaded);
  const inDialog = headed.filter((it) => isInModal(it.root));
  if (inDialog.length) return inDialog.slice(0, 3).map(open);
  return (headed.length ? headed.slice(0, 3) : likely.slice(0, 1)).map(open);
}

// A quick look, which spares a plain table the slower one.
export function mayHideRows(element) {
  const cuts = (it) =>
    !it.matches("html, body") &&
    it.scrollHeight > it.clientHeight + 4 &&
    getComputedStyle(it).overflowY !== "visible";
  return (
    !closest(element, "tr") ||
    Boolean(closest(element, "[aria-rowcount]")) ||
    ancestorsOf(element).some(cuts)
  );
}

const touched = new WeakSet();
function noteTouched(event) {
  for (const it of event.composedPath()) touched.add(it);
}
for (const type of ["click", "input"]) addEventListener(type, noteTouched, true);

// A script may have given a row's fields their values. Only its first box would select it.
export function holdsInput(root) {
  const isChanged = (it) =>
    it.matches(TICK_BOXES) ? it.checked !== it.defaultChecked : it.value !== it.defaultValue;
  return redrawn(opened.get(root)).lines.some(({ elements, cells }) => {
    const boxes = elements.some((it) => touched.has(it))
      ? elements
      : [...cells.values()].slice(0, 1);
    const inner = boxes.filter(Boolean).flatMap((it) => drawnIn(it));
    return inner.some((it) => it.matches("input, textarea") && isChanged(it));
  });
}

// How far to scroll across for an element that is out of sight.
export function sidewaysTo(root, number) {
  const [box, frame] = [boxOf(elementNumbered(number)), frameOf(opened.get(root).panes[1])];
  const isInSight = box.left >= frame.left && box.right <= frame.right;
  return isInSight ? 0 : (box.left + box.right - frame.left - frame.right) / 2;
}

// Headings with no rows are no empty table if rows that have no headings begin right under them.
export function hasRowsUnder(root) {
  const head = boxOf(root);
  const isUnder = ({ lines }) =>
    Math.abs(lines[0].box.top - head.bottom) < 20 && overlapAcross(lines[0].box, head) > 0;
  return listingsIn(document.body).some(
    (it) => it.worth && !it.isHeaded && it.lines.length && it.columns.length > 1 && isUnder(it),
  );
}

export const saysItIsEmpty = () => Boolean(document.body && emptyNotices().length);

function isLoading({ root, lines }, frame) {
  if (closest(root, "[aria-busy=true]")) return true;
  const rows = new Set(lines.filter((line) => !line.isBanner).flatMap((line) => line.elements));
  const box = boxOf(root);
  const isOver = (it) =>
    overlapAcross(boxOf(it), box) > 0 &&
    overlapDown(boxOf(it), box) > -60 &&
    overlapDown(boxOf(it), frame) > 0;
  const isSign = (it) =>
    it.matches("[role=progressbar]:not([aria-valuenow]), [aria-busy=true]") ||
    (hasOwnText(it) && it.textContent.length < 60 && LOADING.test(textOf(it)));
  const isInRow = (it) => [...rows].some((row) => isInside(it, row));
  return drawnIn(root.parentElement ?? root).some(
    (it) => isSign(it) && isClear(it) && boxOf(it).height > 1 && isOver(it) && !isInRow(it),
  );
}

function measures(pane, axis) {
  const { element, isOwn, wheel } = pane;
  return {
    offset: Math.abs(element[axis.offset]),
    extent: element[axis.extent],
    size: element[axis.size],
    is_own: isOwn,
    has_wheel: Boolean(wheel),
  };
}

// The rows that are drawn now, and where they stand in their pane. As one text, which crosses to
// Python many times faster than nested lists.
export function viewOf(root) {
  const listing = opened.has(root) && redrawn(opened.get(root));
  if (!listing) return null;
  const { lines, columns, stated } = listing;
  if (lines.length || !opened.get(root).panes)
    opened.set(root, { ...listing, panes: [DOWN, ACROSS].map((axis) => paneOf(listing, axis)) });
  const [down, across] = opened.get(root).panes;
  const frame = frameOf(down);
  const read = lines.map((line) => ({
    line,
    values: line.isBanner ? {} : valuesIn(line, columns),
  }));
  const showsLink = (cell) => boxOf(cell.querySelector(LINKS) ?? cell).width > 0;
  const isFilled = ({ line, values }) =>
    Object.entries(values).some(
      ([key, [text, link]]) => !PLACEHOLDER.test(text) || (link && showsLink(line.cells.get(key))),
    );
  const awaitsValues = ({ line, values }) =>
    Object.entries(values).some(
      ([key, [text]]) => PLACEHOLDER.test(text) && awaitsValue(line.cells.get(key)),
    );
  const filled = read.filter(isFilled);
  const others = read.filter((it) => !isFilled(it)).map(({ line }) => line);
  const height = median((filled.length ? filled : read).map(({ line }) => line.box.height));
  const isBlank = ({ box, isBanner }) =>
    !isBanner && Math.abs(box.height - height) < height / 2 && overlapDown(box, frame) > 0;
  const rows = others.filter((line) => line.box.height < height * 3);
  const names = namesOf(listing);
  return JSON.stringify({
    columns: columns.map(({ key, name, box, kind = "", isGuessed = false }, x) => ({
      key,
      heading: name,
      name: names[x],
      left: box?.left ?? 0,
      kind,
      is_guessed: isGuessed,
    })),
    rows: filled.map(({ line, values }) => ({
      index: Number.isFinite(line.index) ? line.index : null,
      top: line.box.top - frame.top,
      bottom: line.box.bottom - frame.top,
      values,
    })),
    others: others.map((line) => line.index).filter(Number.isFinite),
    unfilled: read.filter(awaitsValues).length,
    blanks: others.filter(isBlank).length,
    banners: others.filter((line) => line.isBanner).length,
    stated: stated > 0 ? stated : null,
    is_loading: isLoading(listing, frame),
    height: frame.height,
    covered: Math.max(0, Math.min((listing.headBottom ?? 0) - frame.top, frame.height / 2)),
    room: roomBelow(down, { root, lines: [...filled.map(({ line }) => line), ...rows] }),
    down: measures(down, DOWN),
    across: measures(across, ACROSS),
  });
}

export function scrollListing(root, direction, pixels) {
  const [down, across] = opened.get(root).panes;
  return direction === "down" ? scrollPane(down, DOWN, pixels) : scrollPane(across, ACROSS, pixels);
}

export function pagerNear(root) {
  const listing = redrawn(opened.get(root));
  const tables = listingsIn(document.body, [], () => true);
  const others = tables.filter((it) => it.worth >= 20 && it.isHeaded && it.lines.length);
  return pagerOf(listing, others);
}

// Whether the element is among the results of a search for these words, and those have other pages.
export function isInPagedSearch(element, words) {
  const found = wasSearchedFor(words) && listingAround(element);
  const { next, back } = found ? pagerOf(found.listing, []) : {};
  return Boolean(next || back);
}

export const isInRecord = (element) => Boolean(listingAround(element)?.line);

// Whether these words are a heading over the element's group, and not in a row of its own.
export function isInSectionCalled(element, words) {
  const isCalledSo = (it) => likeness(textOf(it), words) > PARTLY;
  if (!all(HEADINGS).some(isCalledSo)) return false;
  const parts = listingAround(element)?.line?.elements ?? [];
  return !parts.some((it) => likeness(textOf(it), words));
}
