// Small services for actions, waits and screenshots.

import { floatsAbove } from "./choices.js";
import {
  all,
  BUTTONS,
  CONTROL_ROLES,
  closest,
  controlOfLabel,
  everything,
  FIELDS,
  faceOf,
  isClickable,
  isControl,
  isDisabled,
  isField,
  isInside,
  isShown,
  isTyped,
  nameOf,
  parentOf,
  roleOf,
  textOf,
  UNREAD,
  widgetOf,
} from "./elements.js";
import { describe, elementNumbered, numberOf } from "./facts.js";
import { isInModal, popUpAround } from "./layers.js";
import { ancestorsOf } from "./layout.js";
import { isLeftOpen } from "./left-open.js";
import { textBeside } from "./nearby-text.js";
import { aimAt, isReused } from "./reuse.js";
import { hasTimerRunning, isAtRest, stir } from "./stillness.js";
import { likeness, NEARLY } from "./words.js";

const FIELD_HEIGHT = 80;

function holdsTwin(cover, control, name) {
  const dialog =
    closest(cover, "dialog, [role=dialog]") ?? (isInModal(cover) && popUpAround(cover));
  const isTwin = (it) =>
    (isControl(it) || it.matches("label")) && isShown(it) && likeness(nameOf(it), name) >= NEARLY;
  return Boolean(dialog) && !isInside(control, dialog) && everything(dialog).some(isTwin);
}

// A person's click on such a text lands on the same button or option, or on a shade inside that.
function takesItsClick(top, text) {
  const control = closest(text, `${BUTTONS}, [role=option], [role=tab], [role=menuitem], li`);
  if (!control || control === text || control.offsetHeight > FIELD_HEIGHT) return false;
  if (CONTROL_ROLES.includes(roleOf(text)) || !isInside(top, control)) return false;
  const isShade = !textOf(top) && !roleOf(top) && !control.matches("li");
  return isInside(text, top) || isShade;
}

// Where to put the pointer, if a menu is open only because that was left over it or its button.
function pointClearOf(cover, covered) {
  const popUp = floatsAbove(cover);
  // On a page with no doctype, a bare `:hover` fits only links.
  const opener = popUp && closest(popUp, ":hover:not(html)");
  if (!opener || isInside(covered, opener)) return null;
  const corners = [innerWidth - 20, 1].map((x) => [x, innerHeight - 20]);
  return corners.find(([x, y]) => !isInside(document.elementFromPoint(x, y), opener)) ?? null;
}

// What lies over the element where a click would land, or null. It was found as `called`.
export function coverOf(control, called = "") {
  const element = faceOf(control);
  const hit = () => {
    const box =
      [...element.getClientRects()].find((it) => it.width && it.height) ??
      element.getBoundingClientRect();
    const top = element
      .getRootNode()
      .elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return top &&
      (isInside(top, element) || (isInside(element, top) && closest(element, "a, button") === top))
      ? null
      : (top ?? undefined);
  };
  // A control that is switched off lets the pointer through. An inert one does lie under something.
  if (hit() === null || (isDisabled(control) && !closest(control, "[inert]"))) return null;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const top = hit();
  if (!top) return null;
  // A caption may lie in its widget's blank place for a value.
  const isInOneWidget =
    !roleOf(element) &&
    !textOf(top) &&
    !closest(top, "button, a[href]") &&
    isInside(top, parentOf(element)) &&
    parentOf(element).offsetHeight < FIELD_HEIGHT;
  const isOwn =
    isInOneWidget ||
    takesItsClick(top, element) ||
    controlOfLabel(closest(top, "label")) === element ||
    (isField(element) &&
      isInside(top, parentOf(element)) &&
      textOf(top).length < 60 &&
      (!isControl(top) || (top.matches("label") && !controlOfLabel(top)))) ||
    (isField(element) && isInside(top, widgetOf(element)) && !closest(top, "button, a[href]"));
  return {
    own: isOwn,
    // Options let the pointer through to their own list while it scrolls.
    is_left_open: !isInside(element, top) && isLeftOpen(top),
    has_twin: holdsTwin(top, control, called || nameOf(control)),
    clear_point: pointClearOf(top, element),
    text: textOf(closest(top, "dialog, [role=dialog]") ?? top).slice(0, 100),
  };
}

// A list of commands goes back to its prompt, and opens a dialog with a form.
export function hasOpenedForm(select) {
  const { left, top, width, height } = select.getBoundingClientRect();
  const cover = document.elementFromPoint(left + width / 2, top + height / 2);
  const isNewField = (it) => isShown(it) && isTyped(it) && isInModal(it);
  const isCovered = select.selectedIndex === 0 && cover !== select && !isInModal(select);
  return isCovered && all(FIELDS).some(isNewField);
}

// Where a control can still be clicked, if something lies over its middle but not over all of it.
export function uncoveredPoint(control) {
  const cover = coverOf(control);
  if (!cover || cover.own || cover.is_left_open || cover.has_twin) return null;
  const face = faceOf(control);
  const { left, top, width, height } = face.getBoundingClientRect();
  const points = [0.5, 0.2, 0.8].flatMap((across) =>
    [0.5, 0.2, 0.8].map((down) => ({ x: width * across, y: height * down })),
  );
  // Not on something inside it, which may be another control.
  const isFree = ({ x, y }) => face.getRootNode().elementFromPoint(left + x, top + y) === face;
  return points.find(isFree) ?? null;
}

// Where a click lands on the control, if nothing is moving that could take its place.
export function steadyPoint(control, isHovered) {
  const face = faceOf(control);
  const box = [...face.getClientRects()].find((it) => it.width && it.height);
  const isMoving = document.getAnimations().some((it) => it.playState === "running");
  if (!box || isMoving || isDisabled(control) || !(isHovered || isAtRest())) return null;
  if (isReused(control)) return null;
  if (hasTimerRunning()) return null; // It may move the control between this look and the click.
  aimAt(control);
  const point = [box.x + box.width / 2, box.y + box.height / 2];
  const top = face.getRootNode().elementFromPoint(...point);
  return top && isInside(top, face) ? point : null;
}

const DECLINES =
  /^(reject|decline|deny|refuse|(use |accept |allow )?(only |strictly )*(necessary|essential|required)|(alle )?ablehnen|nur (notwendige|erforderliche)|(tout )?refuser|rechazar|rifiuta|weigeren)/i;
const AGREES =
  /^(accept|allow|agree|i (agree|accept|understand)|got it|ok(ay)?\b|close|(alle )?akzeptieren|zustimmen|(tout )?accepter|aceptar|accetta|accepteren)/i;

// The button that puts a cookie banner away, giving as little consent as it offers.
export function consent() {
  const isInBanner = (button) => {
    for (let node = parentOf(button); node; node = parentOf(node)) {
      const floats =
        ["fixed", "sticky", "absolute"].includes(getComputedStyle(node).position) ||
        (node === document.body && window !== top);
      if (floats && /cookie/i.test(textOf(node)) && textOf(node).length < 4000) return true;
    }
    return false;
  };
  const buttons = all("button, a, [role=button], [type=button], [type=submit]").filter(isShown);
  const named = (pattern) =>
    buttons.find((button) => pattern.test(nameOf(button)) && isInBanner(button));
  const button = named(DECLINES) ?? named(AGREES);
  return button ? describe(button) : null;
}

// Clicks what is drawn for a hidden tick box, since scripts may listen there and not on the input.
// A label gets the click itself: a pointer might hit a link to the terms inside it.
export function clickFace(field) {
  const face = faceOf(field);
  const isDrawnBox = (it) => it !== field && isShown(it) && isControl(it) && !it.href;
  const box = face.offsetWidth < 60 ? everything(face).find(isDrawnBox) : null;
  const clicked = face.matches("label") ? face : (box ?? field);
  const reach = { bubbles: true, cancelable: true, composed: true };
  clicked.dispatchEvent(new PointerEvent("click", reach));
}

// The one-character boxes of a split code, starting with this one.
export function codeBoxes(field) {
  const isBox = (it) =>
    isTyped(it) && isShown(it) && (it.maxLength === 1 || it.getBoundingClientRect().width < 70);
  for (
    let node = parentOf(field), depth = 0;
    isBox(field) && node && depth < 4;
    node = parentOf(node), depth++
  ) {
    const boxes = [...node.querySelectorAll("input")].filter(isBox);
    if (boxes.length >= 4) return boxes[0] === field ? boxes.map(numberOf) : [];
  }
  return [];
}

const PLAIN_TYPES = ["text", "email", "search", "tel", "url", "textarea"];

// Makes an ordinary text field ready to have its text replaced, and says whether it is one.
export function beginTyping(field) {
  const isPlain = field.matches("input, textarea") && PLAIN_TYPES.includes(field.type);
  const isReady =
    field.checkVisibility({ visibilityProperty: true }) && !field.readOnly && !isDisabled(field);
  if (!isPlain || !isReady || codeBoxes(field).length) return false;
  field.select();
  field.focus();
  return field.getRootNode().activeElement === field;
}

// Older scripts listen for nothing but keys.
export function releaseKey(field) {
  const reach = { bubbles: true, cancelable: true, composed: true };
  for (const type of ["keydown", "keyup"]) field.dispatchEvent(new KeyboardEvent(type, reach));
}

// For fields that only a date picker fills.
export function assign(field, value) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, value);
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

export const isSentWithForm = (field) => Boolean(field.form && field.name);

export const secretFields = new WeakSet();
export function conceal(field) {
  secretFields.add(field);
  field.style.setProperty("-webkit-text-security", "disc", "important");
}

// Python looks through these texts for secrets, so that no secret is ever sent into a page.
let veilable = []; // Each is a text, and a function that hides it and gives the way back.
let unveilers = [];
const dotOut = (element) => () => {
  element.style.setProperty("-webkit-text-security", "disc", "important");
  return () => secretFields.has(element) || element.style.removeProperty("-webkit-text-security");
};
const blank = (holder, property) => () => {
  const was = holder[property];
  holder[property] = "about:blank";
  return () => (holder[property] = was);
};
export function veilableTexts(forPrint) {
  const own = (it) =>
    it.matches(FIELDS)
      ? it.value
      : [...it.childNodes]
          .map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : ""))
          .join("");
  const elements = everything().filter((it) => !it.matches(UNREAD));
  veilable = elements.map((it) => [own(it), dotOut(it)]);
  if (forPrint) {
    // A PDF also holds the title, and where each link leads.
    const links = elements.filter((it) => it instanceof HTMLAnchorElement && it.href);
    veilable.push(
      [document.title, blank(document, "title")],
      ...links.map((it) => [it.href, blank(it.attributes.href, "value")]),
    );
  }
  veilable = veilable.filter(([text]) => text.trim().length > 3);
  return veilable.map(([text]) => text);
}
export function veil(indexes) {
  for (const unveil of unveilers) unveil();
  unveilers = indexes.map((index) => veilable[index][1]());
}

export function scrollPage(where) {
  const scrolls = (it) =>
    it.scrollHeight > it.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(it).overflowY);
  const root = document.scrollingElement;
  const panes = root.scrollHeight > innerHeight + 20 ? [] : everything().filter(scrolls);
  const pane =
    panes.sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0] ??
    root;
  const screen = Math.min(pane.clientHeight, innerHeight) * 0.9;
  const by =
    { down: screen, up: -screen, bottom: pane.scrollHeight, top: -pane.scrollHeight }[where] ??
    Number(where);
  pane.scrollBy({ top: by, behavior: "instant" });
  stir();
}

export function readStorage() {
  try {
    return {
      origin: location.origin,
      local: Object.entries(localStorage),
      session: Object.entries(sessionStorage),
    };
  } catch {
    return null; // A sandboxed or blank page has none.
  }
}

export const editableBody = () =>
  document.body?.isContentEditable ? describe(document.body) : null;

export function uploadState(field, filename) {
  const isHeld = field.files?.length > 0;
  const isPlain = isHeld && isShown(field) && field.checkVisibility({ opacityProperty: true });
  return { is_held: isHeld, is_shown: isPlain || pageText().includes(filename) };
}

export const pageText = () => (document.body ? textOf(document.body) : "");
export const pageOrigin = () => origin;
export const showsItself = (element) => faceOf(element) === element;
export const holdsNumbered = (element, number) =>
  Boolean(elementNumbered(number)) && isInside(elementNumbered(number), element);
export const isPicker = (field) =>
  field.hasAttribute("aria-haspopup") ||
  /date|picker|calendar|flatpickr|time/i.test(
    `${field.className} ${field.id} ${field.name} ${nameOf(field) || textBeside(field)}`,
  );

export async function readBlob(url) {
  const blob = await fetch(url).then(
    (reply) => reply.blob(),
    () => null,
  );
  if (!blob) return null;
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onload = resolve;
    reader.readAsDataURL(blob);
  });
  return { type: blob.type, data: String(reader.result).split(",").at(-1) };
}

// How a text that is no control is marked, as when a click selects its row. Null for a control.
export function marksOfText(element) {
  if (isClickable(element) || closest(element, "label, a, button, summary")) return null;
  const marks = (it) => ["class", "style", "aria-selected"].map((name) => it.getAttribute(name));
  return JSON.stringify([element, ...ancestorsOf(element)].map(marks));
}
