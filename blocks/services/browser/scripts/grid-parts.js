// The pieces that grids are built of: a header, a body, a block of pinned columns, a row.
// A part is `{ element, head, body, isMarked }`, and a cell `{ element, box, row, band }`.

import { CELLS, closest, isInside, isShown, parentOf, TABLES, textOf } from "./elements.js";
import { isInShutDrawer, isPutAway } from "./layers.js";
import {
  ancestorsOf,
  boxesIn,
  boxOf,
  hasOwnText,
  inLines,
  isNear,
  kindOf,
  MENUS,
  overlapAcross,
  overlapDown,
  standSideBySide,
  staysAtTop,
} from "./layout.js";

const HEADING_CELLS = "[role=columnheader], thead th, thead td";
const DEEPEST_BRANCH = 4;
const LAYOUT_ONLY = "[role=presentation], [role=none]";
const OWNERS = `:is(${TABLES}):not(${LAYOUT_ONLY})`;

export function cellOf(element, row = null) {
  const box = boxOf(element);
  return { element, box, row, band: row ? boxOf(row) : box };
}

function isHeading(cell, row) {
  if (cell.matches(HEADING_CELLS)) return true;
  return cell.matches("th") && [...(row?.cells ?? [])].every((it) => it.matches("th"));
}

// A script may have slid it far out of sight, with the other columns.
const isDrawn = (cell) =>
  isShown(cell) ||
  (cell.checkVisibility({ visibilityProperty: true }) &&
    cell.offsetWidth > 0 &&
    cell.offsetHeight > 0 &&
    isShown(closest(cell, TABLES) ?? cell));

// The cells that markup declares, by the table that they belong to.
export function markedParts(elements) {
  const parts = new Map();
  for (const element of elements) {
    if (!element.matches(CELLS) || !isDrawn(element)) continue;
    const row = closest(element, "tr, [role=row]");
    const outer = closest(parentOf(element), `${CELLS}, ${TABLES}`);
    if (outer?.matches(CELLS) && !element.matches(HEADING_CELLS)) continue;
    const owner = closest(element, OWNERS) ?? closest(element, TABLES) ?? parentOf(row ?? element);
    if (!parts.has(owner)) parts.set(owner, { element: owner, head: [], body: [], isMarked: true });
    const part = parts.get(owner);
    if (isHeading(element, row)) part.head.push(cellOf(element, row));
    else if (!row?.parentElement?.matches("tfoot")) part.body.push(cellOf(element, row));
  }
  return [...parts.values()].filter(
    (part) =>
      part.head.length + part.body.length &&
      !isPutAway(part.element) &&
      !laysOutCell(part) &&
      !isValueOfCell(part),
  );
}

// Each row of a list may have a small table of details under one of its headings.
function isValueOfCell({ element, head }) {
  const cell = head.length ? null : closest(parentOf(element), "td");
  const isInList = Boolean(cell?.closest("table")?.tHead);
  return isInList && cell.colSpan === 1 && cell.parentElement.children.length > 1;
}

// A table of one line may only arrange an icon and a text, in a row that is made of boxes.
function laysOutCell({ element, head, body }) {
  if (head.length || element.rows?.length !== 1) return false;
  const isPlainCell = (it) =>
    textOf(it) && !it.matches(TABLES) && !it.querySelector(`${TABLES}, ${CELLS}`);
  const hasNeighbours = (box) => {
    const boxes = boxesIn(parentOf(box));
    const isRowHigh = boxOf(parentOf(box)).height < body[0].band.height * 2;
    return isRowHigh && boxes.filter(isPlainCell).length > 1 && standSideBySide(boxes.map(boxOf));
  };
  return [element, ...ancestorsOf(element).slice(0, 2)].filter(parentOf).some(hasNeighbours);
}

// What a box holds, seen through the wrappers that hold only one thing.
function contentsOf(box) {
  const inner = hasOwnText(box) ? [] : boxesIn(box);
  return inner.length === 1 ? contentsOf(inner[0]) : inner;
}

const lineUp = (one, other) =>
  one.length === other.length &&
  one.every(
    ({ box }, x) =>
      (isNear(box.left, other[x].box.left) || isNear(box.right, other[x].box.right)) &&
      overlapAcross(box, other[x].box) > 0,
  );

function commonestSized(lines) {
  const bySize = Map.groupBy(lines, (line) => line.length);
  const alike = [...bySize.values()].sort(
    (a, b) => b.length * b[0].length - a.length * a[0].length,
  );
  return alike[0]?.length >= lines.length / 2 ? alike[0] : [];
}

// The lines that have the commonest number of cells, if they are most of all and line up.
function regularLines(lines) {
  const regular = commonestSized(lines);
  return regular.every((line) => lineUp(line, regular[regular.length >> 1])) ? regular : [];
}

// A few rows may be shifted a little, as by the mark of the selected one.
function regularRows(lines) {
  const alike = commonestSized(lines);
  const [middle, last] = [alike[alike.length >> 1], alike.at(-1)];
  const [regular] = [middle, last]
    .map((model) => alike.filter((line) => lineUp(line, model)))
    .sort((a, b) => b.length - a.length);
  const isShifted = (line) => line.every(({ box }, x) => isMostlyUnder(box, regular[0][x].box));
  return regular.length >= alike.length * 0.75 && alike.every(isShifted) ? alike : [];
}

const isMostlyUnder = (one, other) =>
  overlapAcross(one, other) > Math.min(one.width, other.width) / 2;
const isLevel = (line) => line.length > 1 && standSideBySide(line.map(boxOfCell));

// A row may keep all its values in one box, between its tick box and its buttons.
function lineIn(row) {
  const cellsOf = (box) => contentsOf(box).map((cell) => cellOf(cell, row));
  const line = cellsOf(row);
  const isValue = ({ element }) =>
    textOf(element, false, (part) => part.matches("button")) &&
    !element.matches("button") &&
    getComputedStyle(element).position !== "absolute";
  const hasSeveral = ({ element }) => contentsOf(element).length > 2;
  const worded = isLevel(line) && line.some(hasSeveral) ? line.filter(isValue) : [];
  const values = worded.length === 1 ? cellsOf(worded[0].element) : [];
  if (values.length < 3 || !isLevel(values)) return line;
  return line.flatMap((cell) => (cell === worded[0] ? values : [cell]));
}

// The lines of a box that is no row itself: a group, a branch, or a row with its details.
function linesInside(box, depth = 0) {
  const line = lineIn(box);
  if (isLevel(line)) return [line];
  const clips = (it) => /auto|scroll/.test(getComputedStyle(it).overflowY);
  const inner = contentsOf(box);
  const panes = inner.length ? ancestorsOf(inner[0]).filter((it) => isInside(it, box)) : [];
  if (depth > DEEPEST_BRANCH || panes.some(clips)) return [];
  return inner.flatMap((it) => linesInside(it, depth + 1));
}

// With the rows that stand in boxes of their own, between the others or all under one header.
function withNestedRows(lines, boxes) {
  const level = lines.filter(isLevel);
  const model = level[level.length >> 1];
  if (!model || level.length === lines.length) return lines;
  const isRow = (line) => lineUp(line, model);
  const nested = lines.map((line, y) => (isLevel(line) ? [] : linesInside(boxes[y]).filter(isRow)));
  const groups = nested.filter((rows) => rows.length);
  // A bar of tools may line up with the cards under it, but is of another kind.
  const isAkin = ([cell]) => kindOf(cell.row) === kindOf(model[0].row);
  const hasRows = level.length > 2 || (level.length === 2 && isLevel(lines[1]));
  const areAmongRows = hasRows && groups.flat().every(isAkin);
  const areGroups = level.length === 1 && isLevel(lines[0]) && groups.length > 1;
  if (!areAmongRows && !areGroups) return lines;
  return lines.flatMap((line, y) => (nested[y].length ? nested[y] : [line]));
}

// A row may keep several cells in one box, under a header that does not.
function splitUnderFirst(lines) {
  const [first] = lines;
  const spansSeveral = ({ box }) => first.filter((it) => isMostlyUnder(it.box, box)).length > 1;
  const partsOf = (cell) =>
    spansSeveral(cell) ? contentsOf(cell.element).map((it) => cellOf(it, cell.row)) : [cell];
  return lines.map((line) => {
    const isShort = isLevel(line) && line.length < first.length;
    const split = isShort ? line.flatMap(partsOf) : line;
    return isShort && lineUp(split, first) ? split : line;
  });
}

function boxForEachRow(boxes) {
  const own = boxes.map(lineIn);
  if (!own.some(isLevel)) return [];
  const moving = boxes.filter((box, y) => y > 0 || !staysAtTop(box));
  if (inLines(moving, boxOf).length < moving.length) return [];
  const lines = splitUnderFirst(withNestedRows(own, boxes));
  const level = lines.filter(isLevel);
  const regular = level.length < lines.length / 2 ? [] : regularRows(level);
  if (!regular.length) return [];
  const model = regular.at(-1);
  // A row may have an empty cell, which takes up no room, or a button or a badge more.
  const fits = ({ box }) => regular[0].some((it) => isNear(it.box.left, box.left));
  const isSparse = (line) =>
    line.length && standSideBySide(line.map(boxOfCell)) && line.every(fits);
  const isAkin = (line) =>
    line.length > 1 &&
    model[0].row.classList.length > 0 &&
    kindOf(line[0].row) === kindOf(model[0].row) &&
    isNear(line[0].box.left, model[0].box.left) &&
    line.filter((cell) => overlapDown(cell.box, line[0].box) > 0).length >= model.length;
  const hasMore = (line) =>
    model.every(({ box }) => line.some((it) => isNear(it.box.left, box.left)));
  return lines.filter(
    (line) => regular.includes(line) || isSparse(line) || isAkin(line) || hasMore(line),
  );
}

// Cards side by side look much the same, but the lines of a card are not alike.
function boxForEachColumn(boxes) {
  if (boxes.length < 2 || !standSideBySide(boxes.map(boxOf))) return [];
  const columns = boxes.map(contentsOf);
  const isEven = (cells) =>
    cells.length > 2 &&
    cells.length === columns[0].length &&
    new Set(cells.slice(1).map(kindOf)).size === 1;
  return columns.every(isEven) ? boxForEachCell(columns.flat()) : [];
}

function boxForEachCell(boxes) {
  if (boxes.length < 4) return [];
  const lines = inLines(
    boxes.map((box) => cellOf(box)),
    boxOfCell,
  );
  const regular = regularLines(lines);
  const arePlain = boxes.filter((box) => contentsOf(box).length > 1).length < boxes.length / 2;
  return regular.length > 1 && regular[0].length > 1 && arePlain ? regular : [];
}

// One pinned column, which only counts beside a part that has more.
function boxesInOneColumn(boxes) {
  const lines = boxes.map((box) => [cellOf(box)]);
  return lines.length > 1 && boxes.every((box) => contentsOf(box).length < 2)
    ? regularLines(lines)
    : [];
}

const boxOfCell = (cell) => cell.box;

// Boxes with no markup for it that line up in rows and columns.
export function unmarkedParts(elements) {
  const parts = [];
  for (const element of elements) {
    if (element.localName === "slot" || !element.checkVisibility()) continue;
    if (element.matches(`${MENUS}, svg, tr, thead, tbody, table`) || hasOwnText(element)) continue;
    if (closest(element, "[role=gridcell]")) continue;
    const boxes = boxesIn(element).filter((box) => !box.matches(MENUS));
    if (!boxes.length || boxes.some((box) => box.matches(`${CELLS}, [role=row], main`))) continue;
    for (const read of [boxForEachRow, boxForEachColumn, boxForEachCell, boxesInOneColumn]) {
      const lines = read(boxes);
      const body = lines.flat();
      if (!body.some((cell) => textOf(cell.element)) || isInShutDrawer(element)) continue;
      parts.push({ element, head: [], body, isMarked: false, height: lines.length });
      break;
    }
  }
  return withoutNested(parts);
}

// A page's layout holds its grid, and a grid's cells have layouts of their own.
function withoutNested(parts) {
  const byElement = new Map(parts.map((part) => [part.element, part]));
  const outerOf = (part) => ancestorsOf(part.element).flatMap((it) => byElement.get(it) ?? []);
  const wide = parts.filter((part) => part.body.length > part.height);
  const layouts = new Set(
    wide.flatMap((part) => outerOf(part).filter((it) => it.height < part.height)),
  );
  return parts.filter((part) => !layouts.has(part) && outerOf(part).every((it) => layouts.has(it)));
}
