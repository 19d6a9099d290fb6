// Ranks the elements that a target could mean.

import { candidates, hasRole, isOffered, meansCell, SUITS } from "./candidates.js";
import { hasLineFor } from "./captioned-lines.js";
import { valueFor } from "./captioned-values.js";
import {
  captioned,
  isFieldButton,
  isSegmented,
  placedUnder,
  standsAt,
  textAreasUnder,
} from "./captions.js";
import {
  all,
  attribute,
  BUTTONS,
  CELLS,
  closest,
  everything,
  FIELDS,
  HEADINGS,
  hintOf,
  isClickable,
  isControl,
  isField,
  isIconMenu,
  isInside,
  isShown,
  labelOf,
  labelsOf,
  nameOf,
  roleOf,
  TABLES,
  textOf,
} from "./elements.js";
import { describe } from "./facts.js";
import { leadsToPage } from "./forms.js";
import { isInModal, isInShutDrawer } from "./layers.js";
import { precedes } from "./layout.js";
import { columnOf, looseLabelOf, textBeside, wordsNear } from "./nearby-text.js";
import { isKnownTooltip, otherNameGrade } from "./other-names.js";
import { noteMatch } from "./reuse.js";
import { headingOver, inRow } from "./rows.js";
import { isNoSighting } from "./sightings.js";
import { isBehindWidget, orItsButton, orItsDropDown, orItsWidget } from "./stand-ins.js";
import {
  areOneAndTheSame,
  isInNavigation,
  likeliest,
  orButtonOfField,
  orSeenToSay,
  rivalsInContent,
  withoutLabellers,
  withoutTitles,
} from "./ties.js";
import {
  EXACTLY,
  fold,
  likeness,
  MAINLY,
  MENTIONED,
  meansSomethingElse,
  NEARLY,
  nameLikeness,
  PARTLY,
} from "./words.js";

const CAPTION_PARTS = ["words", "label", "nth", "exact"];
const ROW_PARTS = ["row", "column", "also", "nth", "line", "exact"];
const LIST_HEADS = "thead th, tr:not(:has(td)) > th:not(:only-child), [role=columnheader]";
const LISTS = "select, [role=combobox], [role=listbox], [role=radiogroup], [aria-haspopup=listbox]";
const OPENERS = "[aria-haspopup], [aria-expanded], [data-toggle], [data-bs-toggle], [onclick]";
const NO_CAPTIONS = "nav, [role=navigation], [role=tab], button, li > a[href]";
const FILLERS = /^[\s.…–—-]+|[\s.…–—-]+$/g;
// A button that has a label is a drop-down or a switch.
const isLabelled = (element) => element.matches("button, output") && labelsOf(element).length > 0;
const PREFERS = {
  fill: isSegmented, // A date's parts may all be called what the whole is.
  select: (element) =>
    Number(isField(element) || roleOf(element) === "radiogroup") + Number(element.matches(LISTS)),
  upload: (element) => element.type === "file",
  option: (element) =>
    ["option", "menuitem", "menuitemradio", "treeitem", "radio"].includes(roleOf(element)),
  read: (element) =>
    Number(isField(element) || isLabelled(element)) +
    2 * Number(isSegmented(element)) +
    Number(isLabelled(element) || !closest(element, NO_CAPTIONS)) +
    Number(!(closest(element, "td") && columnOf(closest(element, "td")))),
  table: (element) => element.matches(`${TABLES}, ${HEADINGS}`),
};
// How well an element fits the target's texts, and whether only thanks to text nearby.
function fit(element, target, isFieldMeant = false) {
  const compare = isFieldMeant ? nameLikeness : likeness;
  const field = isField(element) || (element.hasAttribute("aria-haspopup") && !isIconMenu(element));
  const isButton = element.matches("input") && !field;
  const own = () => (isButton ? nameOf(element) : element.matches(FIELDS) ? "" : textOf(element));
  const beside = () => {
    const heading = target.row ? headingOver(element) : "";
    if (field) return heading || (labelOf(element) ? "" : textBeside(element));
    return heading || (element.matches(CELLS) && target.row ? columnOf(element) : "");
  };
  const hint = () => hintOf(element);
  // A plain list may show only what it asks for, like "Any payer".
  const prompt = () =>
    isFieldMeant && element.matches("select") && element.selectedIndex === 0
      ? element.options[0].label.replace(FILLERS, "")
      : "";
  const name = () => nameOf(element);
  // What the browser itself writes on a file input.
  const drawn = () => (element.type === "file" ? `Choose File${element.multiple ? "s" : ""}` : "");
  const inCode = () =>
    field ? (attribute(element, "name") || attribute(element, "id")).replace(/[-_]+/g, " ") : "";
  // A name for screen readers may differ from it.
  const seenLabel = () => (field ? textOf(labelsOf(element).find(isShown) ?? new Text()) : "");
  const sources = {
    words: [
      [name, own, hint, seenLabel, () => attribute(element, "title")],
      [beside, drawn],
    ],
    name: [
      [name, hint],
      [beside, () => (element.matches(BUTTONS) ? own() : "")],
    ],
    label: [
      [
        () => (field ? name() : labelOf(element)),
        () => (field || isControl(element) ? seenLabel() : own()),
      ],
      [beside],
    ],
    text: [[own], []],
    placeholder: [[hint], []],
  };
  let [grade, isDirect, caption] = [EXACTLY, true, undefined];
  for (const [key, groups] of Object.entries(sources)) {
    if (target[key] == null) continue;
    const [direct, nearby] = groups.map((group) =>
      Math.max(0, ...group.map((read) => compare(read(), target[key]))),
    );
    const isHinted = (read) => likeness(read(), target.words) > PARTLY;
    const lastResort = key === "words" && [inCode, prompt].some(isHinted) ? MENTIONED : 0;
    const own = Math.max(direct, nearby, lastResort);
    const isCalled = own < NEARLY && ["words", "name", "label"].includes(key);
    const other = isCalled ? otherNameGrade(element, target[key], own, target.by_icon) : 0;
    if (other && !own) caption = target[key];
    grade = Math.min(grade, Math.max(own, other));
    isDirect &&= direct >= nearby;
  }
  return { grade, isDirect, caption };
}

// The field "Copy to" may show the hint "Email", and the text over a field may be a title.
function isCalledOtherwise(field, { words: wanted, nth }) {
  if (!wanted || nth != null || !isField(field)) return false;
  const hint = hintOf(field) || attribute(field, "title");
  const label = labelOf(field) || textOf(looseLabelOf(field) ?? new Text());
  const labels = [label, ...labelsOf(field).map((it) => textOf(it))];
  if (label) return !labels.some((it) => nameLikeness(it, wanted));
  const names = [hint, hint && textBeside(field)];
  return names.every(Boolean) && !names.every((it) => nameLikeness(it, wanted));
}

const standsBeforeValue = (element) =>
  Boolean(closest(element, "dt, label, th:first-child:has(+ td)"));
const isOnlyCaption = (target) => Object.keys(target).every((key) => CAPTION_PARTS.includes(key));
const leadsAway = (element) =>
  !isField(element) &&
  !element.hasAttribute("aria-haspopup") &&
  (["link", "tab", "columnheader"].includes(roleOf(element)) || isInNavigation(element));

// A link that sorts a list by "Status", or takes that filter away, is nothing to choose from.
// Nor is the tick box beside that heading.
function withoutListTools(matches) {
  const hasList = matches.some(({ element }) => element.matches("select"));
  const isMereLink = ({ element, grade }) =>
    element.matches(`a:not([role], ${OPENERS})`) &&
    ((leadsToPage(element) && closest(element, LIST_HEADS)) || (hasList && grade < NEARLY));
  const selectsAll = ({ element }) => element.type === "checkbox" && closest(element, LIST_HEADS);
  return matches.filter((it) => !isMereLink(it) && !selectsAll(it));
}

// "Author: Zoe" is the record's own, and the column "Author" under a later title is another list's.
function headsLaterList(element, line) {
  const isBetween = (title) =>
    precedes(line, title) && !isInside(title, line) && precedes(title, element);
  return Boolean(closest(element, LIST_HEADS)) && all(HEADINGS).some(isBetween);
}

// "Created at 4 May" in an open dialog comes before the column of that name behind it.
const beginsInDialog = (element, words) =>
  fold(textOf(element)).startsWith(`${fold(words)} `) &&
  /\d/.test(textOf(element)) &&
  isInModal(element);

// A total may stand above its list and below it.
function sayTheSame(matches, { words, label }) {
  if (matches.length > 3) return false;
  const values = new Set(matches.map(({ element }) => valueFor(element, words ?? label).text));
  return values.size === 1 && !values.has("");
}

// Where no field is called that, a caption may stand before an editor, a drop zone or a widget.
function orCaptioned(fitting, target, purpose, elements) {
  const caption = target.words ?? target.label;
  const named = fitting.filter(
    ({ element, grade }) => grade >= NEARLY && !element.matches("label") && !leadsAway(element),
  );
  const mayBeCaption = ({ element }) => !roleOf(element) && !element.hasAttribute("aria-haspopup");
  if (!named.every(mayBeCaption) || !SUITS[purpose] || !caption || !isOnlyCaption(target))
    return fitting;
  // A caption may have a menu of its own, and then stands right at its field.
  const isAtIt = (it) => named.every(({ element }) => standsAt(element, it));
  const controls = captioned(caption, purpose, elements).filter(isAtIt);
  const found = controls.map((element) => ({ element, grade: NEARLY, isDirect: false, caption }));
  if (found.length) return found;
  if (named.length) return fitting;
  if (!["fill", "select"].includes(purpose) || fitting.some(({ element }) => isField(element)))
    return fitting;
  const placed = placedUnder(caption, purpose, elements);
  if (!placed.length && purpose === "fill") placed.push(...textAreasUnder(caption, elements));
  const guessed = placed.map((element) => ({ element, grade: MAINLY, isDirect: false, caption }));
  return guessed.length ? guessed : fitting;
}

function isMisleading({ element, grade }, target, purpose) {
  const wanted = target.words ?? target.name ?? "";
  if (purpose === "see")
    return Boolean(wanted || target.text) && isNoSighting(element, wanted || target.text);
  const acts = ["click", "check", "select", "upload"].includes(purpose);
  return acts && grade < NEARLY && meansSomethingElse(nameOf(element), wanted);
}

// The best matches in this frame, in the page's order. Ranks compare as lists.
export function find(target, purpose) {
  const elements = everything();
  let found;
  try {
    found = candidates(target, purpose, elements);
  } catch (error) {
    if (target.css || target.xpath) return { bad_selector: true };
    throw error;
  }
  let rowGrade = EXACTLY;
  if (target.row != null) {
    const onlyRow = Object.keys(target).every((key) => ROW_PARTS.includes(key)) && !SUITS[purpose];
    const fits = (element) => isOffered(element, purpose) && fit(element, target).grade;
    const wantsCells = meansCell(target, purpose) && !(target.css || target.xpath || target.role);
    [found, rowGrade] = inRow(target, elements, { found, fits, onlyRow, wantsCells });
  }
  const meansField = ["fill", "select"].includes(purpose) && target.placeholder == null;
  const acts = !["read", "table", "see"].includes(purpose);
  const isInReach = ({ element }) =>
    !acts || element.type === "file" || !(isInShutDrawer(element) || isKnownTooltip(element));
  const least = target.exact && target.row == null ? NEARLY : MENTIONED;
  const named = found
    .filter((element) => isOffered(element, purpose))
    .map((element) => ({ element, ...fit(element, target, meansField || purpose === "check") }))
    .filter(
      (match) => match.grade >= least && isInReach(match) && !isMisleading(match, target, purpose),
    );
  let fitting = orCaptioned(named, target, purpose, elements).filter(isInReach);
  if (meansField && isOnlyCaption(target)) fitting = fitting.map(orItsWidget);
  if (purpose === "select") fitting = withoutListTools(fitting);
  if (purpose === "select" && isOnlyCaption(target))
    fitting = [...new Map(fitting.map(orItsDropDown).map((it) => [it.element, it])).values()];
  const leadsLine = ({ element, grade }) =>
    purpose === "read" &&
    target.words &&
    grade === PARTLY &&
    (hasLineFor(target.words, element) || beginsInDialog(element, target.words));
  const line = fitting.find(leadsLine)?.element;
  if (line) fitting = fitting.filter((it) => !headsLaterList(it.element, line));
  const ranked = [];
  for (const match of fitting) {
    const { element, grade, isDirect, caption } = match;
    const usable = !acts || isClickable(element);
    const isCaption = !usable && closest(element, HEADINGS);
    // From the most telling to the least.
    const merits = {
      rowFits: Math.min(rowGrade, NEARLY),
      textFits: isCaption ? PARTLY : Math.min(leadsLine(match) ? NEARLY : grade, NEARLY),
      hasVeryRole: !target.role || hasRole(element, target.role.toLowerCase()),
      isReadInDialog: purpose === "read" && isInModal(element),
      isPreferredKind: PREFERS[purpose]?.(element) ?? false,
      usable,
      isInOpenDialog: isInModal(element),
      textFitsExactly: grade,
      isAnnounced: !isBehindWidget(element, purpose, fitting),
      hasNoOtherName: !(meansField && !caption && isCalledOtherwise(element, target)),
      isDirect,
      isCaptionToRead: purpose === "read" && standsBeforeValue(element),
      isNoHeadingToClick: !(acts && element.matches(HEADINGS)),
      isNoFieldToClick: !(acts && isField(element) && !SUITS[purpose] && purpose !== "option"),
    };
    const rank = Object.values(merits).map(Number);
    ranked.push({
      element,
      rank,
      caption,
      exact: grade >= NEARLY && rowGrade > PARTLY && !isCaption,
    });
  }
  const best = ranked
    .map(({ rank }) => rank)
    .sort(compareRanks)
    .at(-1);
  let top = ranked.filter(({ rank }) => compareRanks(rank, best) === 0);
  if (purpose === "click" && target.words && Object.keys(target).length === 1)
    top = orButtonOfField(top, ranked, target.words);
  if (purpose === "read") top = withoutLabellers(top);
  if (purpose === "read" && target.nth == null && target.words) top = withoutTitles(top);
  if (meansField && top.length) {
    // So `nth` counts those that have the very name first.
    top.sort((a, b) => fit(b.element, target).grade - fit(a.element, target).grade);
    top.push(...rivalsInContent(top, ranked));
  }
  const isSelected = target.css || target.xpath;
  let inner = top.filter(
    (one) =>
      isSelected ||
      top.length > 200 ||
      !top.some((other) => other !== one && isInside(other.element, one.element)),
  );
  if (target.nth == null && inner.length > 1) {
    inner = likeliest(inner, purpose);
    if (target.words) inner = orSeenToSay(inner, target.words);
    if (purpose === "click" && areOneAndTheSame(inner)) inner.length = 1;
    if (purpose === "read" && isOnlyCaption(target) && sayTheSame(inner, target)) inner.length = 1;
  }
  if (purpose === "click" && !isSelected) inner = inner.map(orItsButton);
  const wanted = Math.max(20, (target.nth ?? 0) + 1);
  for (const { element } of inner.slice(0, wanted)) noteMatch(element, target);
  return {
    count: inner.length,
    matches: inner.slice(0, wanted).map(({ element, rank, exact, caption }) => ({
      ...describe(element),
      ...(caption && { name: caption }),
      // So it must show what is chosen in it, which a menu need not.
      ...(caption && meansField && isFieldButton(element) && { role: "combobox" }),
      rank,
      exact,
      is_mention: rowGrade === MENTIONED,
      is_in_navigation: isInNavigation(element),
      near: inner.length > 1 ? wordsNear(element, caption) : "",
    })),
  };
}

function compareRanks(first, second) {
  return first.map((part, index) => part - second[index]).find(Boolean) ?? 0;
}
