// Scrolls a listing, whatever it scrolls in: a pane, the window, or a script that follows the wheel.

import { isInside, isShown, parentOf, textOf } from "./elements.js";
import {
  ancestorsOf,
  around,
  boxesIn,
  boxOf,
  clipped,
  drawnIn,
  median,
  overlapAcross,
  overlapDown,
} from "./layout.js";

export const DOWN = {
  offset: "scrollTop",
  extent: "scrollHeight",
  size: "clientHeight",
  overflow: "overflowY",
  side: "top",
  delta: "deltaY",
  beside: overlapDown,
};
export const ACROSS = {
  offset: "scrollLeft",
  extent: "scrollWidth",
  size: "clientWidth",
  overflow: "overflowX",
  side: "left",
  delta: "deltaX",
  beside: overlapAcross,
};

const overflows = (element, axis) =>
  element[axis.size] > 0 && element[axis.extent] > element[axis.size] + 4;
const styleOf = (element, axis) => getComputedStyle(element)[axis.overflow];
const scrolls = (element, axis) =>
  overflows(element, axis) && /auto|scroll/.test(styleOf(element, axis));

const isSensor = (it) =>
  !it.checkVisibility({ visibilityProperty: true }) && overflows(it, DOWN) && overflows(it, ACROSS);

// A cell in the middle of what is drawn, where no column is pinned.
function middleCell({ lines, root }) {
  const filled = lines.filter((line) => !line.isBanner && line.cells.size);
  const cells = [...(filled[filled.length >> 1]?.cells.values() ?? [])].filter(Boolean);
  const byParent = [...Map.groupBy(cells, parentOf).values()].sort((a, b) => b.length - a.length);
  return byParent[0]?.[byParent[0].length >> 1] ?? root;
}

// `element` is what scrolls, `window` what the rows show through, and `wheel` where to turn it first.
export function paneOf(listing, axis) {
  const { root, lines } = listing;
  const cell = middleCell(listing);
  const page = document.scrollingElement ?? document.documentElement;
  const rowHeight = median(lines.map((line) => line.box.height));
  const isPane = (it) => !it.matches("html") && it !== page && it.clientHeight > rowHeight * 1.5;
  const above = ancestorsOf(cell).filter(isPane);
  const native = above.find((it) => scrolls(it, axis));
  const shown = clipped(root, boxOf(root));
  const isSnug = (it) => isInside(it, root) || it.clientHeight < shown.height + 150;
  if (native && isSnug(native)) return { element: native, window: native, isOwn: true };
  const clips = above.filter((it) => isSnug(it) && styleOf(it, axis) !== "visible");
  if (!clips.length) return { element: native ?? page, window: native ?? page, isOwn: false };
  // Scripts also keep hidden boxes that scroll, only to notice a change of size.
  const isScrollBar = (it) =>
    scrolls(it, axis) &&
    !textOf(it) &&
    !isSensor(it) &&
    axis.beside(it.getBoundingClientRect(), shown) > 0;
  const outer = above.findLast(isSnug);
  const bar = drawnIn(outer).find(isScrollBar);
  const cut = clips.find((it) => overflows(it, axis));
  if (bar) return { element: bar, window: cut ?? clips[0], isOwn: true };
  if (cut) return { element: cut, window: cut, wheel: cell, isOwn: true };
  return { element: native ?? page, window: native ?? page, wheel: cell, isOwn: false };
}

export function frameOf(pane) {
  if (pane.window === (document.scrollingElement ?? document.documentElement))
    return new DOMRect(0, 0, innerWidth, innerHeight);
  const { left, top } = pane.window.getBoundingClientRect();
  const { clientLeft, clientTop, clientWidth, clientHeight } = pane.window;
  return new DOMRect(left + clientLeft, top + clientTop, clientWidth, clientHeight);
}

// Where the lines end, with all else that `limit` holds beside them.
function filledTo(lines, limit) {
  const rows = lines.flatMap((line) => line.elements);
  let bottom = around(lines.map((line) => line.box)).bottom;
  const holdsRows = (box) => rows.some((row) => isInside(row, box));
  for (const outer of ancestorsOf(rows.at(-1))) {
    if (!isInside(outer, limit)) break;
    const others = outer === parentOf(rows.at(-1)) && rows.length > 200 ? [] : boxesIn(outer);
    for (const box of others.filter((it) => isShown(it) && !holdsRows(it) && textOf(it, true)))
      bottom = Math.max(bottom, boxOf(box).bottom);
  }
  return bottom;
}

// The blank height that is kept below the last line, for lines that have not been drawn.
export function roomBelow(pane, { root, lines }) {
  if (!overflows(pane.element, DOWN) || !lines.length) return 0;
  const { scrollTop, scrollHeight } = pane.element;
  const inPane = frameOf(pane).top - scrollTop + scrollHeight - filledTo(lines, pane.window);
  // A page may go on under the listing, as with its footer.
  const isTall = !pane.isOwn && boxOf(root).height > pane.element.clientHeight;
  return Math.max(0, inPane, isTall ? boxOf(root).bottom - filledTo(lines, root) : 0);
}

const nextFrame = requestAnimationFrame.bind(window);
const later = setTimeout.bind(window);

// Resolves once the page has had the chance to draw. True if a script took the wheel for it.
export async function scrollPane(pane, axis, pixels) {
  let isTaken = false;
  if (pane.wheel) {
    const box = clipped(pane.wheel, boxOf(pane.wheel));
    const place = { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
    const options = { bubbles: true, cancelable: true, composed: true, [axis.delta]: pixels };
    isTaken = !pane.wheel.dispatchEvent(new WheelEvent("wheel", { ...options, ...place }));
  }
  if (!isTaken) pane.element.scrollBy({ [axis.side]: pixels, behavior: "instant" });
  await new Promise((resolve) => {
    nextFrame(() => nextFrame(resolve));
    later(resolve, 200); // A tab in the background gets no frames.
  });
  return isTaken;
}
