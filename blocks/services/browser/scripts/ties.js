// Settles between matches that fit a target equally, where a person would have no doubt.

import {
  attribute,
  closest,
  FIELDS,
  HEADINGS,
  hintOf,
  isControl,
  isDisabled,
  isField,
  isInside,
  isShown,
  isTyped,
  labellersOf,
  labelsOf,
  nameOf,
  ROWS,
  roleOf,
  textOf,
} from "./elements.js";
import { leadsToPage, submitsForm } from "./forms.js";
import { frontWindow, isFoldedAway, popUpAround, shownSince } from "./layers.js";
import { ancestorsOf, boxOf, commonAncestor, isNear, overlapAcross, precedes } from "./layout.js";
import { fold, likeness } from "./words.js";

const NAVIGATION = "nav, aside, [role=navigation], [role=complementary], [role=menu]";

export function likeliest(matches, purpose) {
  if (["read", "table", "see"].includes(purpose)) return matches;
  const left = orWhereTyped(orJustOpened(orOnTop(orInFrontWindow(orOnShow(matches)))), purpose);
  // The row or the button that is meant may well be the one that is switched off.
  const areInRows = left.some(({ element }) => closest(element, ROWS));
  return areInRows || purpose === "click" ? left : orOnly(left, (it) => !isDisabled(it.element));
}

function orOnly(matches, isMeant) {
  const meant = matches.filter(isMeant);
  return meant.length ? meant : matches;
}

// One shows the words, as its text or hint, and another has them in a tooltip or for screen readers.
export function orSeenToSay(matches, words) {
  const isTooltipOnly = ({ element }) =>
    textOf(element) &&
    !likeness(textOf(element), words) &&
    likeness(attribute(element, "title"), words);
  if (matches.some(isTooltipOnly)) return orOnly(matches, (it) => !isTooltipOnly(it));
  const showsThem = ({ element }) => fold(hintOf(element)) === fold(words);
  const showsOthers = (it) =>
    hintOf(it.element) && !showsThem(it) && !labelsOf(it.element).some(isShown);
  const areSettled = matches.every((it) => showsThem(it) || showsOthers(it));
  return areSettled ? orOnly(matches, showsThem) : matches;
}

// A page marks what lies behind its drawer as hidden.
const orOnShow = (matches) =>
  orOnly(
    matches,
    ({ element }) => !isFoldedAway(element) && !closest(element, "body > [aria-hidden=true]"),
  );

const standInOnePlace = (one, other) =>
  ["left", "top", "right", "bottom"].every((edge) => isNear(boxOf(one)[edge], boxOf(other)[edge]));

// One may lie under the box that holds another.
function orOnTop(matches) {
  const isUnderAnother = ({ element }) => {
    const { left, right, top, bottom } = boxOf(element);
    const cover = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    const isBuried = cover && !isInside(cover, element) && !isInside(element, cover);
    const popUp = isBuried && popUpAround(cover);
    const isRival = (other) => other.element !== element && isInside(other.element, popUp);
    const isItsButton = (other) => other.element === cover && isControl(cover);
    if (isBuried && !roleOf(element) && matches.some(isItsButton)) return true;
    const isItsCopy = (other) =>
      isInside(cover, other.element) && standInOnePlace(other.element, element);
    if (isBuried && matches.some(isItsCopy)) return true;
    // A fixed bar that the page scrolls under was there all along.
    return popUp && shownSince(cover) > shownSince(element) && matches.some(isRival);
  };
  return orOnly(matches, (it) => !isUnderAnother(it));
}

// A menu, a drawer or a question that a click has brought up over the others.
function orJustOpened(matches) {
  const latest = Math.max(...matches.map(({ element }) => shownSince(element)));
  const newest = matches.filter(({ element }) => shownSince(element) === latest);
  // A list behind it may have been drawn anew as well.
  const isInNewPopUp = ({ element }) =>
    popUpAround(element) && shownSince(popUpAround(element)) > 0;
  const opened = orOnly(newest, isInNewPopUp);
  const popUp = popUpAround(opened[0].element);
  const inside = matches.filter(({ element }) => isInside(element, popUp));
  return inside.length === opened.length && opened.every((it) => inside.includes(it))
    ? opened
    : matches;
}

const fieldsIn = (box) => [...box.querySelectorAll(FIELDS)].filter(isShown);

// The form that is being filled in goes on, and its own button sends it.
function orWhereTyped(matches, purpose) {
  if (!justFilled?.isConnected || !isShown(justFilled)) return matches;
  const { form } = justFilled;
  if (purpose !== "click") return orOnly(matches, ({ element }) => form && element.form === form);
  const servesField = (button) => {
    if (form) return button.form === form || isInside(button, form);
    const box = ancestorsOf(button).find((it) => fieldsIn(it).length);
    const holdsAll = matches.every(({ element }) => isInside(element, box));
    return isTyped(justFilled) && isInside(justFilled, box) && !holdsAll;
  };
  return orOnly(matches, ({ element }) => roleOf(element) === "button" && servesField(element));
}

export function areOneAndTheSame(matches) {
  const elements = matches.map(({ element }) => element);
  return elements.length > 1 && (leadToOnePlace(elements) || sendOneForm(elements));
}

// Two texts in one link, or the same plain link twice. A row's link may differ from the next row's
// only by what a script makes of it.
function leadToOnePlace(elements) {
  const isPart = (element) => ["", "paragraph", "link"].includes(roleOf(element));
  const links = elements.map((element) => closest(element, "a[href]"));
  if (!links.every(Boolean) || !elements.every(isPart)) return false;
  const isPlain = (link) => leadsToPage(link) && !link.onclick && link.href === links[0].href;
  const rows = links.filter((link) => !isInNavigation(link)).map((link) => closest(link, ROWS));
  const lists = new Set(rows.map((row) => row?.parentElement));
  const areApart = rows.length < 2 || (rows.every(Boolean) && lists.size === new Set(rows).size);
  return new Set(links).size === 1 || (links.every(isPlain) && areApart);
}

// The same button above a form's fields and below them.
function sendOneForm(buttons) {
  const [upper, lower] = buttons;
  if (buttons.length !== 2 || !buttons.every(submitsForm) || upper.form !== lower.form)
    return false;
  const marks = ["name", "value", "formaction", "onclick"];
  const fields = fieldsIn(upper.form).filter(isField);
  return (
    marks.every((mark) => upper.getAttribute(mark) === lower.getAttribute(mark)) &&
    fields.length > 0 &&
    fields.every((field) => precedes(upper, field) && precedes(field, lower))
  );
}

// A group and the caption that names it stand for one value.
export function withoutLabellers(matches) {
  const captions = matches.flatMap(({ element }) => labellersOf(element));
  return orOnly(matches, ({ element }) => !captions.some((it) => isInside(element, it)));
}

// A card's title may repeat one of the captions in it.
export function withoutTitles(matches) {
  const isTitleOver = (title, { element }) =>
    !closest(element, HEADINGS) &&
    precedes(title, element) &&
    ancestorsOf(title)
      .slice(0, 4)
      .some((box) => !box.matches("body, main") && isInside(element, box));
  const isTitle = ({ element }) =>
    element.matches(HEADINGS) && matches.some((it) => isTitleOver(element, it));
  return orOnly(matches, (it) => !isTitle(it));
}

function orInFrontWindow(matches) {
  const box = frontWindow();
  return orOnly(matches, ({ element }) => isInside(element, box));
}

export const isInNavigation = (element) => Boolean(closest(element, NAVIGATION));

// A menu's own box does not win over the content's by a small thing, such as a capital letter.
export function rivalsInContent(top, ranked) {
  if (!top.every(({ element }) => isInNavigation(element))) return [];
  const [rowFits, textFits] = top[0].rank;
  return ranked.filter(
    ({ element, rank, exact }) =>
      exact &&
      isField(element) &&
      !isInNavigation(element) &&
      rank[0] === rowFits &&
      rank[1] === textFits,
  );
}

let justFilled = null;
addEventListener("input", (event) => (justFilled = event.composedPath()[0]), true);
addEventListener(
  "click",
  (event) => {
    if (closest(event.composedPath()[0], "a[href], button, [type=submit]")) justFilled = null;
  },
  true,
);

// After typing, "Search" means the field's own "Search orders" sooner than a side bar's "Search".
export function orButtonOfField(top, ranked, words) {
  if (!justFilled?.isConnected || isInNavigation(justFilled)) return top;
  const isLink = ({ element }) => roleOf(element) === "link";
  const isAwayFrom = (box) => (match) =>
    !isInside(match.element, box) &&
    (isInNavigation(match.element) ||
      (isLink(match) && overlapAcross(boxOf(match.element), boxOf(box)) <= 0));
  const own = ranked.filter(
    ({ element, exact }) =>
      !exact &&
      roleOf(element) === "button" &&
      fold(nameOf(element)).startsWith(fold(words)) &&
      top.every(isAwayFrom(justFilled.form ?? commonAncestor([justFilled, element]))) &&
      (element.form ?? null) === (justFilled.form ?? null),
  );
  if (!own.length) return top;
  // A link would drop what was typed. A button there may be meant just as well.
  return top.every(isLink) ? own : [...top, ...own];
}
