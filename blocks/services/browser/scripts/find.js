// Ranks the elements that a target could mean.

import {
  captioned,
  dropDownBefore,
  isFieldButton,
  isSegmented,
  placedUnder,
  standsAt,
} from "./captions.js";
import { isIconBox } from "./drawn-switches.js";
import {
  attribute,
  CELLS,
  CONTROL_ROLES,
  closest,
  everything,
  FIELDS,
  faceOf,
  HEADINGS,
  isClickable,
  isControl,
  isField,
  isIconMenu,
  isInside,
  isShown,
  isTyped,
  labelOf,
  labelsOf,
  nameOf,
  parentOf,
  roleOf,
  TABLES,
  TICKED_ROLES,
  textOf,
} from "./elements.js";
import { describe } from "./facts.js";
import { isInModal, isInShutDrawer } from "./layers.js";
import { numbersBelow } from "./layout.js";
import { columnOf, textBeside } from "./nearby-text.js";
import { buttonBeside, isBareControl, isKnownTooltip, otherNameGrade } from "./other-names.js";
import { noteMatch } from "./reuse.js";
import { headingOver, inRow } from "./rows.js";
import {
  areOneAndTheSame,
  isInNavigation,
  likeliest,
  orButtonOfField,
  rivalsInContent,
} from "./ties.js";
import {
  EXACTLY,
  holdersOf,
  likeness,
  MAINLY,
  MENTIONED,
  NEARLY,
  nameLikeness,
  PARTLY,
} from "./words.js";

const CAPTION_PARTS = ["words", "label", "nth", "exact"];
const ROW_PARTS = ["row", "also", "nth", "line", "exact"];
// A script may listen for clicks on a whole form, which does not make that a control.
const isOneControl = (element) =>
  isControl(element) && (roleOf(element) !== "" || element.querySelectorAll(FIELDS).length < 2);
export const SUITS = {
  fill: (element) =>
    isSegmented(element) ||
    (isTyped(element) && !closest(element, "[aria-hidden=true][tabindex='-1']")),
  check: (element) =>
    TICKED_ROLES.includes(roleOf(element)) ||
    element.hasAttribute("aria-pressed") ||
    isIconBox(element),
  select: (element) =>
    element.matches("select, fieldset, [role=radiogroup], [aria-haspopup]") ||
    isOneControl(element),
  upload: isOneControl,
};
const PREFERS = {
  fill: isSegmented, // A date's parts may all be called what the whole is.
  select: (element) =>
    Number(isField(element)) + Number(element.matches("select, [role=combobox], [role=listbox]")),
  upload: (element) => element.type === "file",
  option: (element) =>
    ["option", "menuitem", "menuitemradio", "treeitem", "radio"].includes(roleOf(element)),
  read: (element) =>
    Number(isField(element)) +
    Number(!closest(element, "nav, [role=navigation], [role=tab], button, li > a[href]")) +
    Number(!(closest(element, "td") && columnOf(closest(element, "td")))),
  table: (element) => element.matches(`${TABLES}, ${HEADINGS}`),
};
const SAME_ROLES = [
  ["textbox", "searchbox"],
  ["cell", "gridcell"],
  ["table", "grid", "treegrid"],
  ["img", "image"],
  ["dialog", "alertdialog"],
];

function hasRole(element, role) {
  const own = roleOf(element);
  if (role === "combobox" && element.matches("input[list]") && hasRole(element, "textbox"))
    return true;
  return own === role || SAME_ROLES.some((group) => group.includes(own) && group.includes(role));
}

// What a person would take it for, where the markup says otherwise.
function looksLike(element, role) {
  const own = roleOf(element);
  if (role === "checkbox" || role === "switch") return own === "checkbox" || own === "switch";
  if (role === "textbox") return own === "combobox" && element.matches("input");
  const saysNothing = () => ["", "listitem", "cell"].includes(own) && isOneControl(element);
  if (["link", "button", "tab", "menuitem"].includes(role) && saysNothing()) return true;
  if (role === "tab") return own === "link" && Boolean(closest(element, "[class*=tabs]"));
  if (role !== "button" || own !== "link") return false;
  const { backgroundColor, borderTopStyle } = getComputedStyle(element);
  const isBoxed = backgroundColor !== "rgba(0, 0, 0, 0)" || borderTopStyle !== "none";
  return isBoxed && element.offsetHeight < 70 && !isInNavigation(element);
}

export function isOffered(element, purpose) {
  if (isShown(element)) return true;
  if (purpose === "upload" && element.type === "file") return true;
  // It may have no height until it has the focus.
  if (purpose === "fill" && isTyped(element) && element.offsetWidth > 20)
    return element.checkVisibility({ visibilityProperty: true }) && labelsOf(element).some(isShown);
  const isRestyled =
    element.matches("[type=checkbox], [type=radio]") ||
    (purpose === "select" && element.matches("select"));
  return isRestyled && isShown(faceOf(element));
}

// Text stands for the control that it is part of, or labels.
function controlOf(element) {
  for (
    let node = element, depth = 0;
    node && node !== document.body && depth < 5;
    node = parentOf(node), depth++
  ) {
    if (node.localName === "label" && node.control)
      return isShown(node.control) || node.control.checked !== undefined ? node.control : node;
    if (isControl(node)) return likeness(nameOf(node), textOf(element)) > PARTLY ? node : element;
  }
  return element;
}

function bySelector(target, elements) {
  if (target.css) return elements.filter((element) => element.matches(target.css));
  const found = document.evaluate(
    target.xpath,
    document,
    null,
    XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
  );
  const nodes = numbersBelow(found.snapshotLength).map((index) => found.snapshotItem(index));
  return nodes.map((node) =>
    node instanceof Element ? node : node instanceof Attr ? node.ownerElement : node.parentElement,
  );
}

// A code editor's box holds the one text area that takes its keys.
function orItsEditor(box) {
  const [field, ...others] = box.querySelectorAll(`${FIELDS}, [contenteditable=true]`);
  const isEditor = field && !others.length && isTyped(field) && !field.matches("input");
  return isEditor && !isTyped(box) ? field : box;
}

// A cell is read by its column's heading, and clicked by it to edit it in place.
const meansCell = (target, purpose) =>
  target.row != null && (purpose === "read" || (purpose === "click" && target.label != null));

function candidates(target, purpose, elements) {
  if (target.css || target.xpath)
    return bySelector(target, elements).map((it) => (purpose === "fill" ? orItsEditor(it) : it));
  if (target.role === "text")
    return candidates({ ...target, role: null }, purpose, elements).filter((it) => !isField(it));
  const role = target.role?.toLowerCase();
  if (role) return elements.filter((element) => hasRole(element, role) || looksLike(element, role));
  if (SUITS[purpose])
    return elements.filter((element) => isShownOrField(element) && SUITS[purpose](element));
  const wanted = target.words ?? target.text ?? target.name ?? target.label;
  const holders = wanted ? holdersOf(wanted, elements) : [];
  const found = new Set(
    purpose === "read"
      ? holders.filter((it) => !closest(it, "label")?.control)
      : holders.map(controlOf),
  );
  const isNamed = (element) =>
    CONTROL_ROLES.includes(roleOf(element)) ||
    element.matches("[aria-label], [aria-labelledby], [title], [alt]");
  const wantsCell = meansCell(target, purpose);
  for (const element of elements) {
    if (isNamed(element)) found.add(element.matches("img, svg, i") ? pictured(element) : element);
    else if (wantsCell && element.matches(CELLS)) found.add(element);
    else if (purpose === "click" && isBareControl(element)) found.add(element);
  }
  return elements.filter((element) => found.has(element));
}

const isShownOrField = (element) => element.matches(FIELDS) || element.checkVisibility();
const pictured = (picture) => {
  const control = closest(picture, "a[href], button, [role=button]");
  return control && !textOf(control) && nameOf(control) ? control : picture;
};

// How well an element fits the target's texts, and whether only thanks to text nearby.
function fit(element, target, isFieldMeant = false) {
  const compare = isFieldMeant ? nameLikeness : likeness;
  const field = isField(element) || (element.hasAttribute("aria-haspopup") && !isIconMenu(element));
  const isButton = element.matches("input") && !field;
  const own = () => (isButton ? nameOf(element) : element.matches(FIELDS) ? "" : textOf(element));
  const beside = () => {
    const heading = target.row ? headingOver(element) : "";
    if (field) return labelOf(element) ? "" : heading || textBeside(element);
    return heading || (element.matches(CELLS) && target.row ? columnOf(element) : "");
  };
  const hint = () => attribute(element, "placeholder");
  const name = () => nameOf(element);
  // What the browser itself writes on a file input.
  const drawn = () => (element.type === "file" ? `Choose File${element.multiple ? "s" : ""}` : "");
  const inCode = () =>
    field ? (attribute(element, "name") || attribute(element, "id")).replace(/[-_]+/g, " ") : "";
  const sources = {
    words: [
      [name, own, hint, () => attribute(element, "title")],
      [beside, drawn],
    ],
    name: [[name, hint], [beside]],
    label: [
      [() => (field ? name() : labelOf(element)), () => (field || isControl(element) ? "" : own())],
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
    const lastResort =
      key === "words" && likeness(inCode(), target.words) > PARTLY ? PARTLY / 2 : 0;
    const own = Math.max(direct, nearby, lastResort);
    const isCalled = own < NEARLY && ["words", "name", "label"].includes(key);
    const other = isCalled ? otherNameGrade(element, target[key], own, target.by_icon) : 0;
    if (other && !own) caption = target[key];
    grade = Math.min(grade, Math.max(own, other));
    isDirect &&= direct >= nearby;
  }
  return { grade, isDirect, caption };
}

const standsBeforeValue = (element) =>
  Boolean(closest(element, "dt, label, th:first-child:has(+ td)"));
const isOnlyCaption = (target) => Object.keys(target).every((key) => CAPTION_PARTS.includes(key));
const leadsAway = (element) =>
  !isField(element) &&
  !element.hasAttribute("aria-haspopup") &&
  (["link", "tab", "columnheader"].includes(roleOf(element)) || isInNavigation(element));

// One caption may serve a drop-down and the text field after it, as a prefix and a number.
function orItsDropDown(match) {
  const element = dropDownBefore(match.element);
  const caption = nameOf(match.element) || textBeside(match.element);
  return element ? { ...match, element, caption } : match;
}

function orItsButton(match) {
  const element = !isClickable(match.element) && buttonBeside(match.element);
  return element ? { ...match, element, caption: textOf(match.element) } : match;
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
  const guessed = placed.map((element) => ({ element, grade: MAINLY, isDirect: false, caption }));
  return guessed.length ? guessed : fitting;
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
    .filter((match) => match.grade >= least && isInReach(match));
  let fitting = orCaptioned(named, target, purpose, elements).filter(isInReach);
  if (purpose === "select" && isOnlyCaption(target))
    fitting = [...new Map(fitting.map(orItsDropDown).map((it) => [it.element, it])).values()];
  const ranked = [];
  for (const { element, grade, isDirect, caption } of fitting) {
    const usable = !acts || isClickable(element);
    const isCaption = !usable && closest(element, HEADINGS);
    // From the most telling to the least.
    const merits = {
      rowFits: Math.min(rowGrade, NEARLY),
      textFits: isCaption ? PARTLY : Math.min(grade, NEARLY),
      hasVeryRole: !target.role || hasRole(element, target.role.toLowerCase()),
      isPreferredKind: PREFERS[purpose]?.(element) ?? false,
      usable,
      isInOpenDialog: isInModal(element),
      textFitsExactly: grade,
      isAnnounced: !element.matches("select[aria-hidden=true]"),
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
    if (purpose === "click" && areOneAndTheSame(inner)) inner.length = 1;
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
    })),
  };
}

function compareRanks(first, second) {
  return first.map((part, index) => part - second[index]).find(Boolean) ?? 0;
}
