// Where things are on the page, and which of them line up.

import { childrenOf, closest, isInside, isShown, parentOf, UNREAD } from "./elements.js";

export const SLACK = 3; // Pixels by which edges that line up may differ.
export const ASIDES =
  "nav, aside, footer, header, [role=navigation], [role=complementary], [role=banner], [role=contentinfo], div.footer, div#footer";
export const MENUS = "nav, [role=navigation], [role=menu], [role=menubar], [role=tablist], select";

export const isNear = (one, other) => Math.abs(one - other) <= SLACK;
export const middleOf = (box) => (box.top + box.bottom) / 2;
export const overlapAcross = (one, other) =>
  Math.min(one.right, other.right) - Math.max(one.left, other.left);
export const overlapDown = (one, other) =>
  Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
export const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1] ?? 0;
// Older libraries replace `Array.from` with one that takes no function.
export const numbersBelow = (count) => [...Array(count).keys()];
// Some also take `entries` away.
export const withPlaces = (things) => things.map((it, at) => [at, it]);
export const isText = (node) => node.nodeType === Node.TEXT_NODE;
export const precedes = (one, other) =>
  Boolean(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
export const isElement = (node) => node.nodeType === Node.ELEMENT_NODE && !node.matches(UNREAD);
export const hasOwnText = (element) =>
  childrenOf(element).some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

export function isAside(element) {
  const aside = closest(element, `${ASIDES}, main, [role=main]`);
  const isWide = () =>
    aside.matches("aside, [role=complementary]") && aside.offsetWidth > innerWidth / 2;
  return Boolean(aside?.matches(ASIDES)) && !isWide();
}

export function around(boxes) {
  const whole = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of boxes) {
    whole.left = Math.min(whole.left, box.left);
    whole.top = Math.min(whole.top, box.top);
    whole.right = Math.max(whole.right, box.right);
    whole.bottom = Math.max(whole.bottom, box.bottom);
  }
  return new DOMRect(whole.left, whole.top, whole.right - whole.left, whole.bottom - whole.top);
}

// An element with no box of its own stands where its content does.
export function boxOf(node) {
  if (node.nodeType === Node.TEXT_NODE) {
    const range = new Range();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  }
  const box = node.getBoundingClientRect();
  if (box.width && box.height) return box;
  const inner = childrenOf(node)
    .filter((it) => it.nodeType === Node.TEXT_NODE || isElement(it))
    .map(boxOf)
    .filter((it) => it.width && it.height);
  return inner.length ? around(inner) : box;
}

// The children that take up room, through slots.
export const boxesIn = (element) =>
  childrenOf(element)
    .filter(isElement)
    .flatMap((child) => (child.localName === "slot" ? boxesIn(child) : [child]))
    .filter((child) => isShown(child) || (child.checkVisibility() && boxOf(child).width > 0));

// An element and all that is drawn inside it, in the order in which it is drawn.
export function drawnIn(element, found = []) {
  found.push(element);
  for (const child of childrenOf(element)) if (isElement(child)) drawnIn(child, found);
  return found;
}

export const outermost = (elements) =>
  elements.filter((it) => !elements.some((other) => other !== it && isInside(it, other)));

export function staysAtTop(box) {
  const { position, top } = getComputedStyle(box);
  return position === "sticky" && top !== "auto";
}

export const kindOf = (box) => `${box.localName} ${box.classList[0]}`;

export function lookOf(element) {
  const style = getComputedStyle(drawnIn(element).find(hasOwnText) ?? element);
  return [style.fontWeight, style.fontSize, style.textTransform, style.color].join();
}

export const sizeOf = (element) =>
  parseFloat(getComputedStyle(drawnIn(element).find(hasOwnText) ?? element).fontSize);

export function ancestorsOf(node) {
  const found = [];
  for (let above = parentOf(node); above; above = parentOf(above)) found.push(above);
  return found;
}

export function commonAncestor(nodes) {
  let outer = nodes[0];
  for (const node of nodes) while (!isInside(node, outer)) outer = parentOf(outer);
  return outer;
}

// The part of `box` that the panes around `element` let through, or the nearest edge of them.
export function clipped(element, box) {
  let { left, top, right, bottom } = box;
  const within = (value, least, most) => Math.min(Math.max(value, least), most);
  for (const pane of [element, ...ancestorsOf(element)]) {
    if (pane.matches("body, html")) break;
    const edge = pane.getBoundingClientRect();
    if (!edge.height || getComputedStyle(pane).overflow === "visible") continue;
    [left, right] = [left, right].map((x) => within(x, edge.left, edge.right));
    [top, bottom] = [top, bottom].map((y) => within(y, edge.top, edge.bottom));
  }
  return new DOMRect(left, top, right - left, bottom - top);
}

// Things that stand level with each other, from top to bottom, and each line from left to right.
export function inLines(things, boxFor) {
  const lines = [];
  for (const thing of [...things].sort((a, b) => boxFor(a).top - boxFor(b).top)) {
    const [box, line] = [boxFor(thing), lines.at(-1)];
    const first = line && boxFor(line[0]);
    if (first && overlapDown(first, box) > Math.min(first.height, box.height) / 2) line.push(thing);
    else lines.push([thing]);
  }
  return lines.map((line) => line.sort((a, b) => boxFor(a).left - boxFor(b).left));
}

export const standSideBySide = (boxes) =>
  [...boxes]
    .sort((a, b) => a.left - b.left)
    .every((box, x, all) => !x || (box.left > all[x - 1].left && overlapDown(box, all[0]) > 0));

// Keeps a function's answer for each element while the page cannot change.
export function oncePerTask(read) {
  const known = new Map();
  return (element) => {
    if (!known.size) queueMicrotask(() => known.clear());
    if (!known.has(element)) known.set(element, read(element));
    return known.get(element);
  };
}
