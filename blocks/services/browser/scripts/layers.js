// What lies in front of the page, and what has been put away beside it.

import { closest, everything, isClear, isInside, textOf } from "./elements.js";
import { ancestorsOf, boxOf, overlapAcross } from "./layout.js";

const TRANSLUCENT = /[,/] 0\.\d+\)$/;

// A dialog need not say that it is modal: a veil over the rest of the page shows it.
export function isInModal(element) {
  if (closest(element, "dialog:modal, [aria-modal=true]")) return true;
  const veil = document.elementFromPoint(1, 1);
  if (!veil || veil.matches("html, body")) return false;
  const { width, height } = boxOf(veil);
  if (width < innerWidth * 0.9 || height < innerHeight * 0.9) return false;
  const dialog = closest(element, "dialog, [role=dialog], [role=alertdialog]");
  if (dialog) return ["", textOf(dialog)].includes(textOf(veil));
  // A menu that has popped up may have a clear veil of its own.
  const layer = veil.parentElement;
  const isClear = getComputedStyle(veil).position === "fixed" && !textOf(veil);
  const menu = closest(element, "[role=menu]");
  if (isClear && menu && isInside(menu, layer) && textOf(menu) === textOf(layer)) return true;
  const isTinted = (it) => TRANSLUCENT.test(getComputedStyle(it).backgroundColor);
  if (isClear && isTinted(veil) && liesOver(popUpAround(element), veil)) return true;
  if (isInside(element, veil) && liesOnBackdrop(veil)) return true;
  return [veil, ...ancestorsOf(veil)].some((it) => isTinted(it) && isInside(element, it));
}

// The layer that holds a dialog may be clear, with the veil as a box of its own under it.
function liesOnBackdrop(layer) {
  const under = document.elementsFromPoint(1, 1).find((it) => !isInside(layer, it));
  if (!under || under.children.length) return false;
  const { position, opacity, backgroundColor } = getComputedStyle(under);
  const dims = TRANSLUCENT.test(backgroundColor) || Number(opacity) < 1;
  return position === "fixed" && dims && boxOf(under).width > innerWidth * 0.9;
}

function liesOver(panel, veil) {
  if (!panel || isInside(veil, panel)) return false;
  const { left, right, top, bottom } = boxOf(panel);
  return isInside(document.elementFromPoint((left + right) / 2, (top + bottom) / 2), panel);
}

// A layer over the whole page that is not seen, and takes the click that closes a pop-up.
export function clearVeil() {
  const veil = document.elementFromPoint(1, 1);
  if (!veil || veil.matches("html, body") || veil.children.length) return null;
  const { width, height } = boxOf(veil);
  const { backgroundColor, opacity } = getComputedStyle(veil);
  const isUnseen = backgroundColor === "rgba(0, 0, 0, 0)" || opacity === "0";
  return isUnseen && width > innerWidth * 0.9 && height > innerHeight * 0.9 ? veil : null;
}

// A box that floats over the middle of the page, clear of its sides, and needs no veil.
export function frontWindow() {
  const [top, ...under] = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  const isWindow = (box) => {
    const { position, zIndex } = getComputedStyle(box);
    const { left, right } = boxOf(box);
    const isCentred = left > 20 && Math.abs(left - (innerWidth - right)) < 40;
    const liesOver = (it) => !isInside(it, box) && !isInside(box, it);
    return (
      /absolute|fixed/.test(position) && Number(zIndex) > 0 && isCentred && under.some(liesOver)
    );
  };
  return top && [top, ...ancestorsOf(top)].find(isWindow);
}

const isOffScreen = ({ left, top, right, bottom }) =>
  left >= innerWidth || top >= innerHeight || right <= 0 || bottom <= 0;

// A drawer that has slid off the screen, where no scrolling reaches it.
export function isInShutDrawer(element) {
  const isShut = (box) =>
    getComputedStyle(box).position === "fixed" &&
    isOffScreen(boxOf(box)) &&
    !box.getAnimations().length &&
    // Inside a transformed box, a fixed one scrolls along.
    ancestorsOf(box).every((it) => getComputedStyle(it).transform === "none");
  return isOffScreen(boxOf(element)) && [element, ...ancestorsOf(element)].some(isShut);
}

// Like a row's details until they are opened, or a tab that has slid to the side.
export function isFoldedAway(element) {
  const own = boxOf(element);
  const hides = (box) => {
    if (box.matches("html, body") || getComputedStyle(box).overflowY !== "hidden") return false;
    const isBeside = overlapAcross(box.getBoundingClientRect(), own) <= 0;
    return box.offsetHeight === 0 || (isBeside && getComputedStyle(box).overflowX === "hidden");
  };
  const outOfFlow = [element, ...ancestorsOf(element)].findIndex((it) =>
    /fixed|absolute/.test(getComputedStyle(it).position),
  );
  // What is taken out of the flow may stand outside the boxes around it.
  return ancestorsOf(element)
    .slice(0, outOfFlow < 0 ? undefined : outOfFlow)
    .some(hides);
}

export function isPutAway(element) {
  const hasFaded = (it) => getComputedStyle(it).opacity === "0" && !it.getAnimations().length;
  if (isInShutDrawer(element)) return true;
  return isFoldedAway(element) || [element, ...ancestorsOf(element)].some(hasFaded);
}

// The menu, drawer or bubble that an element is in.
export function popUpAround(element) {
  const floats = (box) => {
    const { position, zIndex } = getComputedStyle(box);
    return position === "fixed" || (position === "absolute" && Number(zIndex) > 0);
  };
  return [element, ...ancestorsOf(element)].find(floats) ?? null;
}

// How much a frame counts where another has the same control: 0 unseen, 1 covered, 2 plain, 3 in front.
export function standingOf(frame) {
  const { left, right, top, bottom, width, height } = boxOf(frame);
  if (width < 3 || height < 3 || !isClear(frame) || isPutAway(frame)) return 0;
  if (isInModal(frame)) return 3;
  const over = frame.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2);
  return over?.matches("iframe") && over !== frame ? 1 : 2;
}

let presses = 0;
let pressed = null;
let pressedAt = { x: -1, y: -1 };
let firstSeenAt = new WeakMap();

// How many times the mouse had been pressed when the element came into sight.
export const shownSince = (element) => firstSeenAt.get(element) ?? presses;

export const isJustShown = (element) => presses > 0 && !firstSeenAt.has(element);
export const lastPressed = () => pressed;

// Also for an element that has been drawn anew since.
export function liesWhereLastPressed(element) {
  const { left, right, top, bottom } = boxOf(element);
  return pressedAt.x > left && pressedAt.x < right && pressedAt.y > top && pressedAt.y < bottom;
}

function noteWhatIsInSight(event) {
  if (!event.isTrusted) return;
  const inSight = everything().filter(isClear);
  firstSeenAt = new WeakMap(inSight.map((it) => [it, shownSince(it)]));
  [pressed] = event.composedPath();
  pressedAt = { x: event.clientX, y: event.clientY };
  presses++;
}
addEventListener("pointerdown", noteWhatIsInSight, { capture: true, passive: true });
