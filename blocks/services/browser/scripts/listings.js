// Finds a page's listings, whether tables, grids or lists of cards.
//
// A listing is `{ root, columns, lines, stated }`. A column has a `key` and a `name`. A line has
// its `cells` by key, its `elements`, its `box` and, if the page numbers it, its `index`.
// `stated` is how many lines the page says there are.

import { listFrom } from "./card-values.js";
import { listsIn } from "./cards.js";
import { FIELDS, HEADINGS, isInside, textOf, tidy } from "./elements.js";
import { markedParts, unmarkedParts } from "./grid-parts.js";
import { families, gridFrom } from "./grids.js";
import {
  ancestorsOf,
  boxesIn,
  boxOf,
  drawnIn,
  hasOwnText,
  isAside,
  isNear,
  lookOf,
} from "./layout.js";
import { holdsOnlyNotice } from "./notices.js";
import { tableFrom } from "./tables.js";

const ENTRIES = `:is(${FIELDS}):not([type=checkbox])`;

export const FEW_ROWS = 3;
const TALLEST_ROW = 200; // Pixels.

// The listings that Python is reading, by their root.
export const opened = new WeakMap();

export const plain = (name) =>
  tidy(name)
    .toLowerCase()
    .replace(/[\s:*]+$/, "");

// A table with no headings may keep all of a row's values in one cell, as a mailbox does.
function orCards(table) {
  const cellsWithText = ({ cells }) => [...cells.values()].filter((it) => it && textOf(it));
  const isCard = (cells) =>
    cells.length === 1 &&
    !hasOwnText(cells[0]) &&
    boxesIn(cells[0]).filter((it) => textOf(it)).length > 1;
  const { root, lines, isHeaded, isLayout } = table;
  if (isHeaded || isLayout || !lines.length || !lines.map(cellsWithText).every(isCard))
    return table;
  return {
    ...table,
    ...listFrom(
      root,
      lines.map((line) => line.elements[0]),
    ),
  };
}

const withoutNotice = (listing) =>
  listing.isHeaded && holdsOnlyNotice(listing)
    ? { ...listing, lines: [{ ...listing.lines[0], isBanner: true }] }
    : listing;

function namedAsWanted(listing, wanted) {
  const namesFor = ({ name, aliases = [] }) => [name, ...aliases].map(plain);
  const isOnlyOne = (name) =>
    listing.columns.filter((it) => namesFor(it).includes(name)).length < 2;
  const isMeant = (alias) => wanted.includes(plain(alias)) && isOnlyOne(plain(alias));
  const columns = listing.columns.map((it) =>
    wanted.includes(plain(it.name)) ? it : { ...it, name: it.aliases?.find(isMeant) ?? it.name },
  );
  return { ...listing, columns };
}

function markedIn(elements, wanted) {
  const found = [];
  let before = null;
  for (const family of families(markedParts(elements))) {
    const tables = family.map((part) => part.element).filter((it) => it.localName === "table");
    const isAlone = family.length === 1 && tables.length === 1;
    const hasHead = family.some((part) => part.head.length);
    const scrolls = () => /auto|scroll/.test(getComputedStyle(tables[0].parentElement).overflowY);
    const grid = isAlone && (hasHead || !scrolls()) ? null : gridFrom(family);
    if (grid) found.push(grid);
    else found.push(...tables.map((table) => orCards(tableFrom(table, before, wanted))));
    before = tables.at(-1);
  }
  return found.map((it) => namedAsWanted(withoutNotice(it), wanted));
}

function unmarkedIn(elements, marked, wanted) {
  const taken = marked.filter((it) => !it.isLayout && it.lines.length).map((it) => it.root);
  const free = elements.filter((element) => !taken.some((root) => isInside(element, root)));
  // Headings may have markup over a body that has none.
  const heads = markedParts(free).filter((part) => !part.body.length);
  const parts = [...heads, ...unmarkedParts(free)].sort(
    (a, b) => free.indexOf(a.element) - free.indexOf(b.element),
  );
  const isForm = (grid) =>
    grid.lines.length < 2 && grid.lines.every((line) => line.elements[0].querySelector(ENTRIES));
  const isPageLayout = ({ isMarked, lines }) =>
    !isMarked && lines.length <= FEW_ROWS && lines.some((it) => it.box.height > TALLEST_ROW);
  const headed = families(parts)
    .map(gridFrom)
    .map((grid) => grid && namedAsWanted(grid, wanted))
    .filter((grid) => grid?.lines.length && !isForm(grid) && !holdsOnlyNotice(grid))
    .filter((grid) => !isPageLayout(grid));
  const headings = (grid) => grid.columns.map((it) => it.name).filter(Boolean);
  // One line under captions is as likely a card, above all where there are more like it.
  const isSure = (grid) =>
    grid.lines.length > 1 ||
    grid.isMarked ||
    (!headed.some((other) => areTwins(grid, other)) &&
      (hasColumns(grid, wanted) ||
        (headings(grid).length > 2 && !/\d/.test(headings(grid).join()))));
  const grids = headed.filter(isSure);
  const rest = free.filter((element) => !grids.some((grid) => isInside(element, grid.root)));
  return [...grids, ...listsIn(rest, wanted)];
}

export function namesOf({ columns }) {
  const taken = new Set();
  return columns.map(({ name: text }, x) => {
    let name = text || `Column ${x + 1}`;
    for (let copy = 2; taken.has(name); copy++) name = `${text || "Column"} ${copy}`;
    taken.add(name);
    return name;
  });
}

const areTwins = (one, other) =>
  one.root !== other.root && one.isHeaded && namesOf(one).join() === namesOf(other).join();

// Lists of like cards, as when each month or each column of a board has its own.
const areGroups = (one, other) =>
  one.isCards &&
  other.isCards &&
  one.root !== other.root &&
  one.columns[0]?.key === other.columns[0]?.key &&
  namesOf(one).join() === namesOf(other).join() &&
  ancestorsOf(one.root).length === ancestorsOf(other.root).length &&
  ["left", "top"].some((edge) => isNear(boxOf(one.root)[edge], boxOf(other.root)[edge]));

export function sharedColumns(listing, wanted) {
  const names = namesOf(listing).map(plain);
  return wanted.filter((name) => names.includes(name)).length;
}
export const hasColumns = (listing, wanted) =>
  wanted.length > 0 && sharedColumns(listing, wanted) === wanted.length;

// Whether repeated boxes are records, and not a menu, a form or the sections of a page.
export function holdsRecords({ lines, columns: all }) {
  const columns = all.filter((it) => !it.isState);
  const isUsual = ({ key }) =>
    lines.filter((line) => line.cells.has(key)).length > lines.length / 2;
  const usual = columns.filter(isUsual);
  const isField = (line) =>
    line.elements[0].querySelector("select, textarea, input:not([type=checkbox], [type=hidden])");
  if (usual.length < columns.length / 3 || (usual.length < 3 && lines.some(isField))) return false;
  if (usual.length > 1) return true;
  const textsOf = (line) => [...line.texts.values()].join(" ");
  // Two lines that look different are a heading and its text.
  const looks = new Set(lines.map((line) => lookOf(line.elements[0])));
  const isMessage = lines.length === 2 && looks.size === 2 && !lines[0].elements[0].matches("li");
  const isRecord = (line) => /\d|\.\w{3,4}$/.test(textsOf(line));
  return usual.length === 1 && (lines.every(isRecord) || leadToRecords(lines)) && !isMessage;
}

// Bare names are records if each links to an address of one form: with a number, or under a title.
function leadToRecords(lines) {
  const linkOf = ({ elements: [box] }) => (box.href ? box : box.querySelector("a[href]"));
  const areAlike = (pattern) => {
    const forms = new Set(lines.map((line) => linkOf(line)?.href.match(pattern)?.[1]));
    return forms.size === 1 && !forms.has(undefined);
  };
  const hasTitles = lines.length > 2 && lines.every((it) => it.elements[0].querySelector(HEADINGS));
  return areAlike(/^(.*?[/=])\d+([/&-]|$)/) || (hasTitles && areAlike(/^(.*\w\/.+\/)[^/]+\/?$/));
}

// A small calendar beside the list.
function isMonth({ columns, lines }) {
  if (![7, 8].includes(columns.length) || lines.length < 4 || lines.length > 7) return false;
  const days = lines.flatMap(({ cells }) => [...cells.values()].map((it) => it && textOf(it)));
  return /\b1,2,(.*,)?27,(\d+,)?28\b/.test(days.join()) && days.every((it) => !it || it.length < 3);
}

export function worthOf(listing) {
  const { root, lines, columns, isLayout, isMarked, isHeaded, isCards } = listing;
  if (isLayout || (isCards && !holdsRecords(listing))) return 0;
  const isFilled = (cell) =>
    cell.textContent.trim() ||
    (isMarked && cell.querySelector("[type=text], input:not([type])")?.value);
  let filled = columns.length;
  for (const { cells, isBanner } of lines)
    for (const cell of isBanner ? [] : cells.values()) filled += cell && isFilled(cell) ? 1 : 0;
  const sureness = isMarked ? 20 : isHeaded && !listing.isTable ? 3 : 1;
  return isMonth(listing) ? 0.01 : filled * sureness * (isAside(root) ? 0.05 : 1);
}

function byWorth(listings) {
  const filled = listings.filter((it) => it.lines.length);
  const twinsOf = (listing) =>
    filled.filter((other) => areTwins(listing, other) || areGroups(listing, other)).length;
  return listings
    .map((listing) => ({ ...listing, worth: worthOf(listing), twins: twinsOf(listing) }))
    .sort((a, b) => b.worth - a.worth);
}

export function listingsIn(scope, wanted = [], isEnough = (_marked) => false) {
  const elements = drawnIn(scope);
  const marked = byWorth(markedIn(elements, wanted));
  if (isEnough(marked.filter((it) => it.lines.length))) return marked;
  const unmarked = unmarkedIn(elements, marked, wanted);
  // A table with only headings may be the head of a body that has no markup.
  const isHeadOf = (table, grid) =>
    !table.lines.length &&
    grid.isMarked &&
    isInside(table.root, grid.root) &&
    areTwins(table, grid);
  const whole = marked.filter((table) => !unmarked.some((grid) => isHeadOf(table, grid)));
  return byWorth([...whole, ...unmarked]);
}

// The listing that an element is in, and its line there.
export function listingAround(element) {
  const holds = (line) => line.elements.some((it) => isInside(element, it));
  const isAround = (it) => it.worth && isInside(element, it.root);
  const isInLine = (it) => it.worth && it.lines.some(holds);
  const listings = listingsIn(document.body, [], (marked) => marked.some(isInLine));
  const listing = listings.find(isInLine) ?? listings.find(isAround);
  return listing ? { listing, line: listing.lines.find(holds) } : null;
}
