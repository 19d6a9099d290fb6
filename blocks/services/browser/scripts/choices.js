// Drop-downs that a script draws: which options they offer, and where to search among them.

import {
  attribute,
  childrenOf,
  closest,
  everything,
  FIELDS,
  isClear,
  isControl,
  isDisabled,
  isInside,
  isShown,
  isTuckedAway,
  isTyped,
  parentOf,
  roleOf,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { describe } from "./facts.js";
import { clearVeil } from "./layers.js";
import {
  ancestorsOf,
  boxesIn,
  boxOf,
  clipped,
  drawnIn,
  hasOwnText,
  overlapAcross,
  overlapDown,
  precedes,
  withPlaces,
} from "./layout.js";
import { DOWN, scrollPane } from "./panes.js";
import { likeness, PARTLY } from "./words.js";

const DRAWING_MS = 600;
const OPTIONS =
  "[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem]";
const TICKED = "[role=menuitemcheckbox][aria-checked=true]";
// What a list says of the text that was typed, in place of an option.
const NO_OPTION =
  /^(add|create|new|no (results?|match\w*|options?|data)|nothing|search(ing)?|loading)\b/i;
const ADDING = /^(?:add|create|use|new)(?: new)?(?: tag| option| item)?:? ["“']?(.+?)["”']?[.…]*$/i;
const NEARBY_PIXELS = 150;
let shownBefore = new WeakSet();

const isSeen = (it) => isShown(it) && boxOf(it).height > 2 && boxOf(it).width > 2;
export const isNew = (element) => !shownBefore.has(element);

// What shows from now on has been opened by the next click.
export function noteWhatShows() {
  shownBefore = new WeakSet(everything().filter((it) => isClear(it) && isSeen(it)));
}

export function isComingIn(field) {
  const moves = (box) => box.getAnimations().some((it) => it.playState === "running");
  return ancestorsOf(field).some(
    (box) => getComputedStyle(box).opacity === "0" || (moves(box) && floatsAbove(box)),
  );
}

// One that does not say so may name its options while it is open.
export function isExpanded(field) {
  const [id] = attribute(field, "aria-owns").split(" ").slice(-1);
  const owned = field.getRootNode().getElementById(id);
  if (owned?.matches(OPTIONS) && isSeen(owned)) return true;
  return [field, ...drawnIn(widgetOf(field))].some((it) => it.matches("[aria-expanded=true]"));
}

export const saysItOpens = (field) => field.matches("[aria-haspopup]:not([aria-haspopup=false])");
export const saysItIsShut = (field) => field.matches("[aria-expanded=false]");

// In a box that the two have to themselves.
function buttonBefore(select) {
  const box = parentOf(select);
  const buttons = [...box.querySelectorAll("button:is([aria-expanded], [aria-haspopup])")];
  const isAlone = buttons.length === 1 && box.querySelectorAll(FIELDS).length === 1;
  return isAlone && isSeen(buttons[0]) && textOf(buttons[0]) ? buttons[0] : null;
}

// The box that a script shows in place of a `<select>`.
export function standInFor(select) {
  if (isSeen(select) && !select.matches("[aria-hidden=true], [tabindex='-1']")) return null;
  let next = select.nextElementSibling;
  while (next && !isSeen(next)) next = next.nextElementSibling;
  const opens = (it) => isSeen(it) && it.matches("[role=combobox], [aria-haspopup]");
  const isBox = next && !next.matches(`${FIELDS}, label`) && boxOf(next).height < 120;
  const isWidget = isBox && drawnIn(next).some((it) => isSeen(it) && isControl(it));
  const around =
    isTuckedAway(select) && drawnIn(widgetOf(select)).some(opens) ? widgetOf(select) : null;
  const outer = ancestorsOf(select).slice(0, 3).find(opens);
  const widget = outer ?? (isWidget ? next : (around ?? buttonBefore(select)));
  return widget && describe(widget);
}

export const floatsAbove = (element) =>
  [element, ...ancestorsOf(element)].find(
    (it) => /absolute|fixed/.test(getComputedStyle(it).position) || it.matches(":popover-open"),
  );

// What a click has brought up over the page.
export const inPopUps = () =>
  everything().filter((it) => isNew(it) && isSeen(it) && isClear(it) && floatsAbove(it));

export function offeredBy(field) {
  const isList =
    ["listbox", "group", "radiogroup"].includes(roleOf(field)) &&
    !field.hasAttribute("aria-haspopup") &&
    !(field.localName === "select" && standInFor(field));
  const own = isList ? drawnIn(field) : [];
  const ids = `${field.getAttribute("aria-controls")} ${field.getAttribute("aria-owns")}`.split(
    " ",
  );
  const lists = ids.map((id) => field.getRootNode().getElementById(id)).filter(Boolean);
  const isOwn = (it) => (isNew(it) && isClear(it)) || lists.some((list) => isInside(it, list));
  const pool = (own.some(hasOwnText) ? own : everything().filter(isOwn)).filter(isSeen);
  const marked = pool.filter((it) => it.matches(OPTIONS) && !it.querySelector(OPTIONS));
  // What is chosen may be drawn as an option too, in the field itself.
  const listed = marked.filter(
    (it) => !isInside(it, field) || floatsAbove(it) !== floatsAbove(field),
  );
  if (marked.length) return listed.length ? listed : marked;
  const inWidget = (it) =>
    !isList && boxOf(it).top < boxOf(widgetOf(field)).bottom - 4 && isInside(it, widgetOf(field));
  const whole = (it) =>
    getComputedStyle(it).display === "inline" && !isControl(it) ? whole(parentOf(it)) : it;
  const texts = pool.filter(
    (it) => hasOwnText(it) && !inWidget(it) && !closest(it, "[aria-live], [role=status]"),
  );
  return [...new Set(texts.map((it) => closest(it, "label") ?? (isList ? it : whole(it))))];
}

function gradeOf(option, wanted) {
  const text = textOf(option);
  const parts = drawnIn(option).filter(hasOwnText);
  // A second line may say more about an option.
  const isFirstLine =
    parts.length > 1 &&
    boxesIn(option).length &&
    textOf(parts[0]) === wanted.trim() &&
    getComputedStyle(parts[0]).display !== "inline";
  const grade = likeness(text, wanted);
  if (grade > PARTLY) return grade;
  return NO_OPTION.test(text) ? 0 : isFirstLine ? PARTLY + 0.5 : grade;
}

// An option's text, cut where a new line or a gap sets a part of it off.
export function linesOf(option) {
  const texts = drawnIn(option)
    .flatMap(childrenOf)
    .filter((it) => it.nodeType === Node.TEXT_NODE && boxOf(it).width)
    .sort((a, b) => (precedes(a, b) ? -1 : 1));
  const touch = (one, other) => overlapDown(one, other) > 4 && overlapAcross(one, other) > -6;
  const lines = [];
  for (const [at, text] of withPlaces(texts)) {
    if (at && touch(boxOf(texts[at - 1]), boxOf(text))) lines[lines.length - 1] += text.data;
    else lines.push(text.data);
  }
  return lines.map(tidy).filter(Boolean);
}

// The options in sight that fit best, and the names of all.
export function optionsLike(field, wanted) {
  const options = offeredBy(field);
  const graded = options.filter((it) => !isDisabled(it)).map((it) => [it, gradeOf(it, wanted)]);
  const best = graded.reduce((most, [, grade]) => Math.max(most, grade), 0);
  const isChosen = (it) => it.matches("[aria-multiselectable=true] [aria-selected=true]");
  return {
    matches: graded
      .filter(([, grade]) => best && grade === best)
      .slice(0, 20)
      .map(([it]) => ({
        ...describe(it),
        name: textOf(it),
        is_chosen: isChosen(it),
        is_ticked: Boolean(it.querySelector("[type=checkbox]:checked")) || it.matches(TICKED),
      })),
    is_exact: best > PARTLY + 0.5,
    names: options.map((it) => textOf(it)),
  };
}

// A list that takes several options stays open after a choice, whether it says so or not.
export const isStillOffered = (option) => isSeen(option) && isClear(option);

// What an open list offers for the text that was typed: the same text, or else to add it.
export function offerToTake(field, typed) {
  const options = offeredBy(field).filter((it) => !isDisabled(it));
  const bare = (it) => textOf(it).replace(ADDING, "$1");
  const same = options.filter((it) => likeness(textOf(it), typed) > PARTLY);
  const found = same.length ? same : options.filter((it) => likeness(bare(it), typed) > PARTLY);
  return found.length === 1 ? describe(found[0]) : null;
}

// Where to type in order to search the open list.
export function searchBox(field) {
  const takesText = (it) =>
    isTyped(it) && isShown(it) && !it.readOnly && !it.disabled && it.inputMode !== "none";
  // Other widgets keep a transparent input, which was never seen and so counts as new.
  const isOnShow = (it) => isSeen(it) && (isClear(it) || it.matches(":focus"));
  const fresh = everything().find(
    (it) => isNew(it) && takesText(it) && isOnShow(it) && floatsAbove(it),
  );
  const found = fresh ?? [field, ...drawnIn(widgetOf(field))].find(takesText);
  return found ? describe(found) : null;
}

// Scrolls the open list by so many times its height. False if it does not scroll.
export async function scrollOptions(field, heights) {
  const [option] = offeredBy(field).slice(-1);
  const cuts = (it) =>
    !it.matches("html, body") &&
    !isInside(field, it) &&
    it.scrollHeight > it.clientHeight + 4 &&
    it.clientHeight > 30 &&
    getComputedStyle(it).overflowY !== "visible";
  const element = option && ancestorsOf(option).find(cuts);
  if (!element) return false;
  const before = element.scrollTop;
  const wheel = getComputedStyle(element).overflowY === "hidden" ? option : null;
  const isTaken = await scrollPane({ element, wheel }, DOWN, heights * element.clientHeight);
  // A script that takes the wheel may scroll a moment later.
  for (let frames = 0; isTaken && frames < 10 && element.scrollTop === before; frames++)
    await scrollPane({ element }, DOWN, 0);
  if (element.scrollTop === before) return false;
  // Options may be drawn a moment after the scroll, and the next one would pass over them.
  const middle = boxOf(element).top + element.clientHeight / 2;
  const isDrawn = () => offeredBy(field).some((it) => boxOf(it).bottom > middle);
  const until = performance.now() + DRAWING_MS;
  while (!isDrawn() && performance.now() < until) await scrollPane({ element }, DOWN, 0);
  return true;
}

// Scrolls an option to the middle of its list. False if it was in sight already.
export function revealOption(option) {
  const box = boxOf(option);
  const isCut = clipped(option, box).height < box.height - 1;
  if (isCut) option.scrollIntoView({ block: "center", behavior: "instant" });
  return isCut;
}

// What a person does to put a list or a calendar away: a click on nothing.
export function clickOnNothing() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const place =
    clearVeil() ?? closest(focused, "dialog, [role=dialog]:has(form), form") ?? document.body;
  if (focused instanceof HTMLElement) focused.blur();
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    place.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}

// A list may place its items freely, in a box that takes up room on the page as a pop-up does not.
function hasRoomKept(item) {
  const list = item && parentOf(item);
  if (!list || list.querySelector(FIELDS)) return false;
  return overlapDown(list.getBoundingClientRect(), boxOf(item)) > boxOf(item).height / 2;
}

// A field may give way to what was chosen in it, or list that under itself.
export function showsNearby(field, chosen) {
  const place = [field, ...ancestorsOf(field)].find(isSeen);
  const saysIt = (it) =>
    it.matches("input") ? likeness(it.value, chosen) > 0 : likeness(textOf(it), chosen) > PARTLY;
  const showsIt = (it) =>
    isNew(it) &&
    isSeen(it) &&
    overlapDown(boxOf(it), boxOf(place)) > -NEARBY_PIXELS &&
    (floatsAbove(it) === floatsAbove(place) || hasRoomKept(floatsAbove(it))) &&
    !closest(it, OPTIONS) &&
    saysIt(it);
  return Boolean(place) && everything().some(showsIt);
}
