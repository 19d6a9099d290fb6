// What a person points at or types in, for the recorder. None of this runs until it is asked.

import { valueFor } from "./captioned-values.js";
import { captionsBefore } from "./captions.js";
import { dateFormat } from "./date-formats.js";
import { isIconBox, isTicked, knobOf } from "./drawn-switches.js";
import {
  all,
  attribute,
  CELLS,
  CONTROL_ROLES,
  closest,
  controlOfLabel,
  everything,
  FIELDS,
  faceOf,
  HEADINGS,
  isClickable,
  isControl,
  isField,
  isInside,
  isShown,
  isTyped,
  labelOf,
  nameOf,
  parentOf,
  ROWS,
  roleOf,
  TICKED_ROLES,
  textOf,
  tidy,
} from "./elements.js";
import { elementNumbered, fingerprint, numberOf } from "./facts.js";
import { orItsText } from "./highlights.js";
import {
  ancestorsOf,
  boxOf,
  drawnIn,
  hasOwnText,
  MENUS,
  overlapDown,
  precedes,
  SLACK,
} from "./layout.js";
import { listingAround, namesOf } from "./listings.js";
import { textBeside, textNextTo } from "./nearby-text.js";
import { iconSelectorOf, isBareControl, tooltipsOf } from "./other-names.js";
import { standsUnderFigure } from "./placed-values.js";
import { optionsOf } from "./plain-lists.js";
import { open, valuesIn } from "./reading.js";
import { isIconWord } from "./seen-text.js";
import { isNarrow } from "./side-lists.js";
import { formOf, mentions, offersSignOut, signInForm } from "./sign-in.js";
import { TICK_BOXES } from "./ticked-values.js";
import { captionedDropDown, isAmountField } from "./values.js";

const PRIVATE_FIELD =
  /passw|passphrase|secret|\bpin\b|api.?key|token|one.?time|\bcc-(number|csc)|\bcv[vc]\b|card.?number/i;
const ROBOT_CHECK = /captcha|turnstile|\/\/challenges\./i;
// Remembered, because "Show password" turns the field into an ordinary one.
const passwordFields = new WeakSet();
const signInParts = new WeakMap();
const signInSteps = new WeakMap();

// The innermost element at a point or, with none, the one in focus.
export function hitAt(point) {
  const inner = (root) => (point ? root.elementFromPoint(...point) : root.activeElement);
  let element = inner(document);
  while (element?.shadowRoot && ![null, element].includes(inner(element.shadowRoot)))
    element = inner(element.shadowRoot);
  if (!element) return null;
  const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
  const corner = [
    box.x + element.clientLeft + parseFloat(style.paddingLeft),
    box.y + element.clientTop + parseFloat(style.paddingTop),
  ];
  return {
    number: numberOf(element),
    corner: element.matches("iframe, frame") ? corner : null,
    drops_down: element.matches("select:enabled") && roleOf(element) === "combobox",
  };
}

export const menuOf = (select) => ({
  options: optionsOf(select).map((it) => [it.label, it.disabled]),
  chosen: select.selectedIndex,
});

// A row that takes clicks is clicked in the same column each time, where there is no link.
function orItsCell(control, hit) {
  const cell = closest(hit, CELLS);
  return roleOf(control) === "row" && isInside(cell, control) ? cell : control;
}

// The mark inside one may look like a control of its own.
const TICK_BUTTONS = "button:is([role=checkbox], [role=radio]), [role=switch]";

// A script may make a label work the box before it, with nothing in the markup to tie them.
function tickBoxBefore(label) {
  const box = label.previousElementSibling;
  return label.matches("label") && box?.matches(TICK_BOXES) ? box : null;
}

// A run would click its middle, where a field or a button may be.
function isAroundForm(box) {
  if (CONTROL_ROLES.includes(roleOf(box)) || box.matches(ROWS) || boxOf(box).height < 150)
    return false;
  const fields = [...box.querySelectorAll(FIELDS)].filter(isShown);
  return fields.length > 1 || box.matches("[role=dialog], :has([role=dialog])");
}

function controlAround(element) {
  for (let node = element; node && node !== document.body; node = parentOf(node)) {
    // A script may listen for clicks on a whole grid or page.
    if (node !== element && !roleOf(node) && textOf(node).length > 300) break;
    if (isAroundForm(node)) break;
    if (controlOfLabel(node)) return controlOfLabel(node);
    if (tickBoxBefore(node)) return tickBoxBefore(node);
    if (node.localName === "option") return closest(node, "select") ?? node;
    // A label's own box may have the pointer's shape.
    const labelled = !roleOf(node) && controlOfLabel(closest(node, "label"));
    if (labelled && TICKED_ROLES.includes(roleOf(labelled))) return labelled;
    if (isControl(node) || isBareControl(node))
      return closest(node, TICK_BUTTONS) ?? orItsCell(node, element);
  }
  return element;
}

function signInPartOf(element) {
  for (const field of all("input[type=password]")) passwordFields.add(field);
  const form = signInForm();
  for (const [part, { number }] of Object.entries(form?.parts ?? {})) {
    signInParts.set(elementNumbered(number), part);
    if (part === form.step) signInSteps.set(formOf(elementNumbered(number)), form.step);
  }
  let box = element.form ?? element;
  while (box && !signInSteps.has(box)) box = parentOf(box);
  if (!box) return null;
  const user = everything(box).find((it) => signInParts.get(it) === "user");
  return {
    step: signInSteps.get(box),
    part: signInParts.get(element) ?? "",
    user: user?.value ?? "",
    offers_sign_out: offersSignOut(),
  };
}

// What opens the menu that an element is in, where resting the pointer on it may be enough.
function openerOf(element) {
  for (let menu = parentOf(element); menu && menu !== document.body; menu = parentOf(menu)) {
    const opener = menu.previousElementSibling;
    if (!opener || getComputedStyle(menu).position !== "absolute" || opener.matches(FIELDS))
      continue;
    if (getComputedStyle(opener).position === "absolute") continue; // As a grid places its cells.
    if (drawnIn(menu).some((it) => isTyped(it) && isShown(it))) break; // A form stays open.
    const [box, own] = [menu.getBoundingClientRect(), opener.getBoundingClientRect()];
    const touches = Math.abs(box.top - own.bottom) < 20 || Math.abs(box.left - own.right) < 20;
    const isInReach = isInside(
      opener.getRootNode().elementFromPoint(own.x + own.width / 2, own.y + own.height / 2),
      opener,
    );
    const icon = nameOf(opener) ? null : drawnIn(opener).find(isControl);
    if (touches && isInReach && (icon || nameOf(opener)) && nameOf(opener).length < 60)
      return icon ?? opener;
  }
  return null;
}

// The number that a badge or a tab shows after its name.
function countIn(control) {
  const number = drawnIn(control).at(-1);
  if (number === control || !/^\d+\+?$/.test(textOf(number))) return "";
  const isBadge = getComputedStyle(number).backgroundColor !== "rgba(0, 0, 0, 0)";
  return isBadge || closest(control, "nav, [role=tab]") ? textOf(number) : "";
}

// A drop-down may be labelled by its value and its caption together.
function captionBesideValue(element) {
  const [label, value] = [labelOf(element), element.matches(FIELDS) ? "" : textOf(element)];
  const isJoined = value && element.hasAttribute("aria-haspopup") && label.includes(value);
  return isJoined ? [tidy(label.replace(value, ""))].filter(Boolean) : [];
}

// A hint like "Search…" that says what the field is for, and is no example of its value.
function isNamedByHint(field) {
  const [hint] =
    attribute(field, "placeholder")
      .toLowerCase()
      .match(/^\p{L}{4,}/u) ?? [];
  const inCode = ["name", "id", "type"].map((it) => attribute(field, it).toLowerCase()).join(" ");
  return (
    Boolean(hint) &&
    !labelOf(field) &&
    inCode.includes(hint) &&
    !textBeside(field).toLowerCase().includes(hint)
  );
}

// Without the word that an icon font draws as a picture. Empty if it has no such word.
function plainNameOf(element) {
  const words = isField(element) || labelOf(element) ? "" : textOf(element, false, isIconWord);
  return words === textOf(element) ? "" : words;
}

const isToggle = (element) =>
  element.hasAttribute("aria-pressed") || isIconBox(element) || Boolean(knobOf(element));

// The control that a click or a key on this element is meant for.
export function meaning(hit) {
  const element = controlAround(hit);
  const signIn = signInPartOf(element);
  const typed = isTyped(element) && !element.readOnly && element.type !== "range";
  const isBox = TICKED_ROLES.includes(roleOf(element));
  const menu = closest(element, MENUS.replace(", select", ""));
  const opener = isField(element) ? null : openerOf(element);
  const beside = element.matches(FIELDS) ? textBeside(element) : "";
  // An editor may open at the value that it changes.
  const isOwnValue = (text) => typed && (text === element.value || /^[\d.,' ]+$/.test(text));
  const captions = [...captionBesideValue(element), ...captionsBefore(element)];
  return {
    ...fingerprint(element),
    ...((isNamedByHint(element) || isOwnValue(beside)) && { beside: "" }),
    is_control: isClickable(element),
    is_blank_space:
      element.matches("html, body") || (isAroundForm(element) && !hasOwnText(element)),
    captions: typed && captions.length && isOwnValue(captions[0]) ? [] : captions,
    count: countIn(element),
    plain_name: plainNameOf(element),
    tooltips: isBareControl(element) ? tooltipsOf(element).map(tidy).filter(Boolean) : [],
    icon: isBareControl(element) ? iconSelectorOf(element) : "",
    is_labelled:
      Boolean(
        labelOf(element) && !element.isContentEditable && !captionBesideValue(element).length,
      ) || Boolean(beside && !isOwnValue(beside)),
    may_be_in_row: !element.matches("html, body") && (!menu || Boolean(closest(menu, CELLS))),
    sign_in: signIn,
    site: location.host || new URL(origin === "null" ? "about:blank" : origin).host,
    takes_text: typed,
    is_amount: isAmountField(element),
    date_format: element.matches("input") ? dateFormat(element) : "",
    is_multiline: element.isContentEditable || element.localName === "textarea",
    opens_choices:
      isTyped(element) &&
      (element.readOnly || roleOf(element) === "combobox" || element.hasAttribute("aria-haspopup")),
    is_secret:
      typed &&
      (passwordFields.has(element) ||
        getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none" ||
        mentions(element, PRIVATE_FIELD)),
    is_robot_check:
      (window !== top && ROBOT_CHECK.test(location.href)) ||
      Boolean(closest(element, ".g-recaptcha, .h-captcha, .cf-turnstile")) ||
      (typed && mentions(element, ROBOT_CHECK)),
    is_drawn: element.matches("canvas, video, embed, object, input[type=range], input[type=color]"),
    ticked: isBox || isToggle(element) ? isTicked(element) : null,
    is_tick_box: isBox,
    opener: opener && fingerprint(opener),
  };
}

// Tells a click that did something from one on idle text.
let reaction;
export function awaitReaction() {
  reaction?.observer.disconnect();
  const observer = new MutationObserver(() => (reaction.came = true));
  reaction = { observer, came: false };
  observer.observe(document, {
    childList: true,
    characterData: true,
    attributes: true,
    subtree: true,
  });
}
export function hasReacted() {
  reaction?.observer.disconnect();
  return reaction?.came ?? true;
}

// Groups of links under titles, in a narrow column at the page's edge.
function isSideMenu({ root, lines, isCards }) {
  const isAtEdge = isNarrow({ root }) && root.getBoundingClientRect().left < 50;
  const hasLinks = ({ cells }) =>
    [...cells.values()].slice(1).every((it) => closest(it, "a[href]"));
  return Boolean(isCards) && isAtEdge && lines.every(hasLinks);
}

// The listing that an element is in, with the element's row and column.
export function tableAround(element) {
  const { listing, line } = listingAround(element) ?? {};
  if (!listing) return null;
  const { root, columns } = listing;
  const textsOf = (values) => columns.map(({ key }) => values[key]?.[0] ?? "");
  const lines = listing.lines
    .filter((it) => !it.isBanner)
    .map((it) => textsOf(valuesIn(it, listing.columns)));
  const holds = ({ key }) => line.cells.get(key) && isInside(element, line.cells.get(key));
  const column = line ? columns.findIndex(holds) : -1;
  const heading = all(HEADINGS)
    .filter((it) => isShown(it) && precedes(it, root))
    .at(-1);
  return {
    table: { ...fingerprint(root), ...open(listing), cells: [] },
    headers: namesOf(listing),
    named: columns.map(({ name }) => Boolean(name)),
    rows: JSON.stringify(lines.filter((texts) => texts.some(Boolean))),
    heading: heading ? textOf(heading) : "",
    // A title need not be marked as a heading.
    titles: [heading && textOf(heading), ...captionsBefore(root).filter((it) => !/\d/.test(it))],
    cells: line && !line.isBanner ? textsOf(valuesIn(line, listing.columns)) : null,
    column: column < 0 ? null : column,
    is_cards: Boolean(listing.isCards),
    stated: listing.stated > 0 ? listing.stated : null,
    is_menu:
      Boolean(closest(root, `${MENUS}, aside, [role=listbox]`)) ||
      isFloating(root) ||
      hasOnlyLinks(listing) ||
      isSideMenu(listing),
  };
}

// A menu may be laid out as a table, but it has no data: only links, with no number in them.
function hasOnlyLinks({ lines }) {
  const cells = lines.flatMap((line) => [...line.cells.values()]).filter((it) => it && textOf(it));
  const isLink = (cell) => closest(cell, "a") ?? cell.querySelector("a");
  return cells.every(
    (cell) =>
      isLink(cell) && textOf(isLink(cell)).includes(textOf(cell)) && !/\d/.test(textOf(cell)),
  );
}

const isFloating = (element) =>
  !closest(element, "dialog, [role=dialog]") &&
  ancestorsOf(element)
    .slice(0, 3)
    .concat(element)
    .some((it) => getComputedStyle(it).position === "absolute" && it.clientWidth < innerWidth / 3);

function standsUnderCaption(value) {
  const caption = value.previousElementSibling;
  if (!caption)
    return (
      parentOf(value) &&
      textOf(parentOf(value)) === textOf(value) &&
      standsUnderCaption(parentOf(value))
    );
  const isAlone = textOf(parentOf(value)) === `${textOf(caption)} ${textOf(value)}`;
  return (
    isAlone && !/\d/.test(textOf(caption)) && overlapDown(boxOf(caption), boxOf(value)) < SLACK
  );
}

// A value on the page, and the texts that may be its caption, nearest first.
export function valueAt(pointed) {
  // An icon has its value only as its cell's.
  const isIcon = !pointed.matches(FIELDS) && !textOf(pointed) && closest(pointed, CELLS);
  // A drop-down's empty input may lie over its choice.
  const input = !textOf(pointed) && pointed.querySelector("input[role=combobox]");
  const element = input || isIcon || orItsText(pointed);
  const { text } = valueFor(element);
  const captions = element.matches(FIELDS)
    ? [nameOf(element) || textBeside(element)]
    : [captionedDropDown(element)?.caption, text.match(/^([^:\d]{2,40}):\s*\S/)?.[1]];
  for (let node = element, depth = 0; node && depth < 3; node = parentOf(node), depth++)
    captions.push(textNextTo(node, "previousSibling"));
  // One entry of a captioned list stands for all of it, since tomorrow it has others.
  const list = closest(element, "li")?.parentElement;
  const isEntry = list && textOf(closest(element, "li")) === text && !closest(list, MENUS);
  if (isEntry) captions.push(...captionsBefore(list).slice(0, 1));
  const under = element.nextElementSibling;
  const isTile = Boolean(under) && standsUnderFigure(under);
  if (isTile) captions.unshift(textOf(under));
  const isSentence = (text) => /(\S+ ){4}\S+[.!]( |$)/.test(text);
  const usable = captions
    .filter((it) => it && it.length < 60 && !isSentence(it))
    .map((it) => it.replace(/\s*:$/, ""));
  return {
    ...fingerprint(element),
    text,
    captions: usable,
    list_text: isEntry ? valueFor(list).text : "",
    is_paired: isTile || (!closest(element, CELLS) && standsUnderCaption(element)),
    is_secret: element.type === "password" || passwordFields.has(element),
  };
}

// The box to outline while someone points: that of the table, the value or the control.
export function outlined(hit, kind) {
  const element = {
    table: () => listingAround(hit)?.listing.root,
    value: () => hit,
    control: () => faceOf(controlAround(hit)),
  }[kind]();
  const box = element?.matches("html, body") ? null : element?.getBoundingClientRect();
  return box ? [box.x, box.y, box.width, box.height] : null;
}
