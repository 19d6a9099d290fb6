// The elements that are of a kind that a target could mean.

import { isSegmented } from "./captions.js";
import { isIconBox } from "./drawn-switches.js";
import {
  CELLS,
  CONTROL_ROLES,
  closest,
  controlOfLabel,
  FIELDS,
  faceOf,
  isControl,
  isField,
  isShown,
  isTyped,
  labelsOf,
  nameOf,
  parentOf,
  roleOf,
  TICKED_ROLES,
  textOf,
} from "./elements.js";
import { numbersBelow } from "./layout.js";
import { isBareControl } from "./other-names.js";
import { isInNavigation } from "./ties.js";
import { holdersOf, likeness, PARTLY } from "./words.js";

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
const SAME_ROLES = [
  ["textbox", "searchbox"],
  ["cell", "gridcell"],
  ["table", "grid", "treegrid"],
  ["img", "image"],
  ["dialog", "alertdialog"],
];

export function hasRole(element, role) {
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
    const control = controlOfLabel(node);
    if (control) return isShown(control) || control.checked !== undefined ? control : node;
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
export const meansCell = (target, purpose) =>
  target.row != null && (purpose === "read" || (purpose === "click" && target.label != null));

export function candidates(target, purpose, elements) {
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
    purpose === "read" ? holders.filter((it) => !isLabelOfShown(it)) : holders.map(controlOf),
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

// A widget may stand in for the field that its label is tied to.
function isLabelOfShown(element) {
  const control = controlOfLabel(closest(element, "label"));
  return Boolean(control) && isOffered(control, "read");
}

const isShownOrField = (element) => element.matches(FIELDS) || element.checkVisibility();
const pictured = (picture) => {
  const control = closest(picture, "a[href], button, [role=button]");
  return control && !textOf(control) && nameOf(control) ? control : picture;
};
