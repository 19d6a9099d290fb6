// The headings of a grid that has no markup for them.

import { closest, isInside, isShown, parentOf, textOf } from "./elements.js";
import { cellOf } from "./grid-parts.js";
import {
  ancestorsOf,
  boxesIn,
  boxOf,
  commonAncestor,
  drawnIn,
  hasOwnText,
  inLines,
  kindOf,
  lookOf,
  MENUS,
  middleOf,
  overlapAcross,
  staysAtTop,
} from "./layout.js";

export const HEADER_GAP = 60; // Pixels between a header and its body, where a line of filters may be.
const NAMING = /\p{L}|#|^[%\p{S}]$/u; // A heading may be one sign, like ✓ or €.

function readsAsHeadings(cells) {
  const texts = cells.map((cell) => textOf(cell.element)).filter(Boolean);
  return (
    texts.length > Math.max(1, cells.length / 2) &&
    texts.every((text) => text.length < 50 && NAMING.test(text) && !text.endsWith(":")) &&
    texts.filter((text) => /\d/.test(text)).length < texts.length
  );
}

export function isBoldOverPlain(first, second) {
  const isBold = (cell) => Number(lookOf(cell).split(",")[0]) >= 600;
  const [upper, lower] = [first, second].map((cells) => cells.filter((it) => it && textOf(it)));
  return upper.length > 1 && upper.every(isBold) && lower.length > 1 && !lower.some(isBold);
}

// Whether the first line names the others: it is set apart from them, or has words over numbers.
function isHeadedByFirst(lines) {
  const [first, second, ...rest] = lines;
  if (!second || !readsAsHeadings(first.cells)) return false;
  const looks = (line) => line.cells.map((cell) => lookOf(cell.element)).join();
  const kind = (line) => (line.cells[0].row ?? line.cells[0].element).className;
  const isSetApart = (by) => [second, ...rest.slice(0, 3)].every((it) => by(it) !== by(first));
  const hasDigits = (line) => line.cells.some((cell) => /\d/.test(textOf(cell.element)));
  const isOverNumbers = !hasDigits(first) && [second, ...rest.slice(0, 5)].every(hasDigits);
  return isSetApart(looks) || isOverNumbers || (isSetApart(kind) && !hasDigits(first));
}

// The last line of one card stands over the lines of the next.
function isInCardBefore(heading, body) {
  const list = commonAncestor([heading, body]);
  const boxes = boxesIn(list);
  const [own, other] = [heading, body].map((part) => boxes.find((it) => isInside(part, it)));
  if (!own || !other || kindOf(own) !== kindOf(other)) return false;
  const shapeOf = (box) => boxesIn(box).map(kindOf).join();
  const isTall = boxOf(own).height > boxOf(heading).height * 3;
  return isTall && shapeOf(own) === shapeOf(other) && own.classList.length > 0;
}

// The texts that stand over the columns, one over each, in a box of their own.
function headingsAbove(parts, lines) {
  const columns = lines.reduce((a, b) => (b.cells.length > a.cells.length ? b : a)).cells;
  const body = commonAncestor(parts.map((part) => part.element));
  const isInBody = (it) => parts.some((part) => isInside(it, part.element));
  const scopes = [body, ...ancestorsOf(body).slice(0, 8)];
  const pane = ancestorsOf(body).find((it) => it.scrollTop > 0);
  // What floats over the page is not headed by it.
  const layer = ancestorsOf(body).find((it) => getComputedStyle(it).position === "fixed");
  const edge = Math.min(...parts.map((part) => part.frame.top));
  // They stay at the edge of the rows' pane, or have scrolled away inside it.
  const places = [
    ...scopes.map((scope) => ({ scope, top: edge })),
    ...scopes
      .filter((scope) => pane && isInside(scope, pane))
      .map((scope) => ({ scope, top: lines[0].cells[0].band.top })),
  ];
  for (const { scope, top } of places) {
    if (boxOf(scope).top - (top < edge ? scope.scrollTop : 0) > top - 10) continue;
    const texts = drawnIn(scope)
      .filter(hasOwnText)
      .map((it) => cellOf(it))
      .filter(({ box }) => middleOf(box) < top + 30 && box.bottom > top - HEADER_GAP)
      .filter(
        (it) =>
          isShown(it.element) &&
          !isInBody(it.element) &&
          (!layer || isInside(it.element, layer)) &&
          !closest(it.element, `${MENUS}, [role=toolbar]`),
      );
    for (const line of inLines(texts, (it) => it.box).reverse()) {
      const under = line.map(({ box }) => columns.filter((it) => overlapAcross(it.box, box) > 8));
      const isOneEach = under.filter((it) => it.length > 1).length <= line.length / 3;
      const headed = new Set(under.flat()).size;
      // A bar of filters over a list has many words over one column.
      const isCrowded = under.filter((it) => it.length).length > headed * 1.5;
      if (!isOneEach || isCrowded || headed < Math.max(2, columns.length * 0.6)) continue;
      if (isInCardBefore(line[0].element, body)) return [];
      if (readsAsHeadings(line)) return line.map((it) => cellOf(widened(it.element, line)));
    }
  }
  return [];
}

function widened(heading, line) {
  const holdsOther = (box) =>
    line.some((it) => it.element !== heading && isInside(it.element, box));
  let box = heading;
  while (!holdsOther(parentOf(box))) box = parentOf(box);
  return box;
}

// A header that stays put lies among the rows that have scrolled under it.
function stuckHeadings(lines) {
  const cells = lines.flatMap((line) => line.cells);
  const root = commonAncestor(cells.map((cell) => cell.element));
  const rows = [...Map.groupBy(cells, (cell) => cell.row)].filter(([row]) => isInside(row, root));
  const isStuck = (row) => row !== root && (staysAtTop(row) || isStuck(parentOf(row)));
  const stuck = rows.filter(([row]) => isStuck(row)).map(([, own]) => own);
  const isUnder = (cell) =>
    !stuck[0].includes(cell) && cell.band.top < stuck[0][0].band.bottom - 10;
  return stuck.length === 1 && cells.some(isUnder) && readsAsHeadings(stuck[0]) ? stuck[0] : [];
}

// They may be among the cells of `lines`, or stand apart from them.
export function unmarkedHeadings(parts, lines) {
  const stuck = stuckHeadings(lines);
  if (stuck.length) return stuck;
  const [first, second] = lines.map((line) => line.cells.map((cell) => cell.element));
  const own = isHeadedByFirst(lines) ? lines[0].cells : [];
  const above = own.length && isBoldOverPlain(first, second) ? [] : headingsAbove(parts, lines);
  return above.length ? above : own;
}
