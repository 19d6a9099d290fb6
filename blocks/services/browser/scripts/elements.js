// What a person sees of an element: whether it shows, what it is and what it is called.

export const FIELDS = "input:not([type=hidden]), textarea, select";
export const ROWS = "tr, li, [role=row], [role=listitem], article";
export const CELLS = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";
export const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]";
export const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
export const BUTTONS = "a[href], button, [role=button], [role=link]";
export const UNREAD = "script, style, noscript, template, head";
const TYPED_ROLES = ["textbox", "searchbox", "spinbutton", "slider"];
export const TICKED_ROLES = ["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"];
const FIELD_ROLES = [...TYPED_ROLES, ...TICKED_ROLES, "combobox", "listbox", "file"];
export const CONTROL_ROLES = [
  ...FIELD_ROLES,
  "button",
  "link",
  "tab",
  "menuitem",
  "option",
  "treeitem",
];
const HELP_WIDTH = 34;
const MADE_UP_ID = /^(?=.+[A-Z])[\w-]{16,}$/;
const ROLE_BY_TYPE = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  file: "file",
  hidden: "",
};
const ROLE_BY_TAG = {
  button: "button",
  summary: "button",
  textarea: "textbox",
  option: "option",
  img: "img",
  table: "table",
  tr: "row",
  td: "cell",
  th: "columnheader",
  li: "listitem",
  ul: "list",
  ol: "list",
  dialog: "dialog",
  form: "form",
  nav: "navigation",
  main: "main",
  fieldset: "group",
  p: "paragraph",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
};

export const tidy = (text) =>
  (text ?? "")
    .replace(/[\u200b\u00ad\ue000-\uf8ff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
export const parentOf = (node) =>
  node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
export const attribute = (element, name) => tidy(element.getAttribute(name));

// A class with a condition, like "invalid:border-red", does not say that the condition holds.
export const classesOf = (element) => attribute(element, "class").replace(/\S*:\S*/g, "");

// The browser ties a label to the help button after its words, if it has nothing else.
function isHelpOf(label, control) {
  const isPlain =
    control.matches("button:not([aria-pressed], [aria-haspopup=listbox])") &&
    roleOf(control) === "button";
  if (!isPlain || label.htmlFor || control.offsetWidth > HELP_WIDTH) return false;
  const before = new Range();
  before.setStart(label, 0);
  before.setEndBefore(control);
  return /\p{L}/u.test(before.toString());
}

export const controlOfLabel = (label) =>
  label?.localName === "label" && label.control && !isHelpOf(label, label.control)
    ? label.control
    : null;

// On a form, `labels` is the field that has that name.
export function labelsOf(element) {
  if (element.matches("div[role=radiogroup][id]"))
    return [...element.getRootNode().querySelectorAll("label")].filter(
      (it) => it.htmlFor === element.id,
    );
  if (!(element.labels instanceof NodeList)) return [];
  // Where two fields have one id, or two labels name one, the browser gives both to one field.
  const isMeantFor = (label, field) =>
    Boolean(label?.htmlFor) &&
    (label.htmlFor === field?.getAttribute("id") ||
      (field?.matches(FIELDS) && label.control?.labels.length > 1 && !field.labels.length));
  const own = [...element.labels]
    .filter(controlOfLabel)
    .filter((it) => it.nextElementSibling === element || !isMeantFor(it, it.nextElementSibling));
  const before = element.previousElementSibling;
  if (own.length) return own;
  return isMeantFor(before, element) ? [before] : labelsOfWhole(element);
}

// A label may name the id that a field's parts share, like `cost` for `cost_0` and `cost_1`.
function labelsOfWhole(field) {
  const [, whole] = attribute(field, "id").match(/^(.+)[_-]0$/) ?? [];
  const labels = whole ? [...parentOf(field).querySelectorAll("label")] : [];
  return labels.filter((it) => it.htmlFor === whole && !it.control);
}

// On a form, `children` is the field that has that name.
export const elementsIn = (node) =>
  [...node.childNodes].filter((it) => it.nodeType === Node.ELEMENT_NODE);

export function childrenOf(node) {
  const slotted = node.localName === "slot" ? node.assignedNodes({ flatten: true }) : [];
  return slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
}

export function closest(node, selector) {
  while (node && !node.matches?.(selector)) node = parentOf(node);
  return node;
}

export function isInside(node, outer) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

export function everything(root = document, found = []) {
  for (const element of root.querySelectorAll("*")) {
    found.push(element);
    if (element.shadowRoot) everything(element.shadowRoot, found);
  }
  return found;
}

export const all = (selector) => everything().filter((element) => element.matches(selector));

export function isShown(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) {
    const hasNoBox = getComputedStyle(element).display === "contents";
    return hasNoBox && isShown(parentOf(element));
  }
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0 && !isParked(element, box);
}

// Neither hidden nor faded away.
export const isClear = (it) =>
  it.checkVisibility({ opacityProperty: true, visibilityProperty: true });

// Put far off the page in order to hide it, and not merely scrolled away.
function isParked(element, { right, bottom }) {
  if (right >= -500 && bottom >= -5000) return false;
  let [x, y] = [right, bottom];
  for (let box = parentOf(element); box; box = parentOf(box))
    [x, y] = [x + box.scrollLeft, y + box.scrollTop];
  return x < -500 || y < -5000;
}

// A widget may keep its input in a box of one pixel, for screen readers and the keyboard.
export function isTuckedAway(field) {
  const box = parentOf(field);
  return Boolean(box) && box.offsetHeight <= 2 && getComputedStyle(box).overflow === "hidden";
}

// Styled checkboxes hide the real input and show its label.
export function faceOf(element) {
  if (element.matches("input[readonly]") && isTuckedAway(element)) return widgetOf(element);
  if (isShown(element) && element.getBoundingClientRect().width > 2) return element;
  const label = labelsOf(element).find(isShown);
  const isShrunk = element.matches("[type=checkbox], [type=radio]") && element.checkVisibility();
  const box = isShrunk && parentOf(element);
  return label ?? (box && isShown(box) && box.clientHeight < 60 ? box : element);
}

// The box that looks like the field, where that is drawn around a bare input.
export function widgetOf(field) {
  const isDrawn = (box) => {
    const style = getComputedStyle(box);
    const hasBorder = style.borderBottomStyle !== "none" && parseFloat(style.borderBottomWidth) > 0;
    return hasBorder || style.boxShadow !== "none";
  };
  if (isTuckedAway(field)) return parentOf(parentOf(field));
  let outer = field;
  for (let box = field, depth = 0; box && depth < 7; box = parentOf(box), depth++) {
    const others = [...box.querySelectorAll(FIELDS)].filter((it) => it !== field && isShown(it));
    const isBig = box.getBoundingClientRect().height > field.getBoundingClientRect().height + 45;
    if (box !== field && (isBig || others.length || box.matches(`form, body, ${CELLS}`))) break;
    if (isDrawn(box)) return box;
    if (!box.querySelector("label") && !hasLooseText(box)) outer = box;
  }
  return outer;
}

const hasLooseText = (box) =>
  [...box.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

export const isDisabled = (element) =>
  Boolean(closest(element, ":disabled:not(fieldset), [aria-disabled=true], [inert]")) ||
  element.matches(".disabled, li.disabled > *");

// Older libraries give a drop-down this role, and draw its options elsewhere.
const isShutList = (element) =>
  element.tabIndex === 0 &&
  element.offsetHeight < 60 &&
  !element.shadowRoot &&
  !element.querySelector("[role=option], option, li, slot, input");

export function roleOf(element) {
  const tag = element.localName;
  const stated = attribute(element, "role").split(" ")[0];
  if (stated) return stated === "listbox" && isShutList(element) ? "combobox" : stated;
  if (tag === "input") return ROLE_BY_TYPE[element.type] ?? "textbox";
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  return ROLE_BY_TAG[tag] ?? "";
}

export function isControl(element) {
  if (CONTROL_ROLES.includes(roleOf(element)) || element.onclick) return true;
  if (controlOfLabel(element)) return false;
  const points = (node) => node && getComputedStyle(node).cursor === "pointer";
  return points(element) && !points(parentOf(element));
}

export const isClickable = (element) =>
  isControl(element) || getComputedStyle(element).cursor === "pointer";

// The "⋮" beside a caption, which has a pop-up but is no field.
export const isIconMenu = (element) =>
  element.matches("[aria-haspopup=menu]") && !isField(element) && element.offsetWidth < 48;

export const isField = (element) => FIELD_ROLES.includes(roleOf(element));
export const isTyped = (element) =>
  element.isContentEditable ||
  element.localName === "textarea" ||
  (element.localName === "input" &&
    !["button", "checkbox", "radio", "file", ""].includes(ROLE_BY_TYPE[element.type]));

// Badges and links may have only the style sheet's room between them.
function isSpacedOut({ previousSibling, nextSibling }, style) {
  const hasRoom = (side, neighbour) =>
    neighbour?.nodeType === Node.ELEMENT_NODE &&
    parseFloat(style[`margin${side}`]) + parseFloat(style[`padding${side}`]) >= 4;
  return hasRoom("Left", previousSibling) || hasRoom("Right", nextSibling);
}

// Visible text, through shadow roots, without what fields hold.
export function textOf(node, withPictures = false, isLeftOut = (_part, _style) => false) {
  const walk = (part) => {
    if (part.nodeType === Node.TEXT_NODE) return part.data;
    if (part.nodeType !== Node.ELEMENT_NODE || part.matches(UNREAD)) return "";
    if (part !== node && part.matches(FIELDS)) return " ";
    const style = getComputedStyle(part);
    if (part !== node && (style.display === "none" || style.visibility === "hidden")) return "";
    if (part !== node && isLeftOut(part, style)) return " ";
    if (part.matches("img, svg")) {
      const name =
        part.getAttribute("alt") ??
        part.getAttribute("aria-label") ??
        part.querySelector("title")?.textContent;
      return withPictures ? ` ${name ?? part.getAttribute("title") ?? ""} ` : "";
    }
    const inner = childrenOf(part).map(walk).join("");
    if (!inner && part.offsetWidth > 0) return " "; // A separator that the style sheet draws.
    // Cents or a footnote's number are no further digits.
    if (
      part.localName === "sup" &&
      /^\d/.test(inner) &&
      /\d$/.test(part.previousSibling?.textContent)
    )
      return ` ${inner}`;
    const flows = ["inline", "contents"].includes(style.display) && part.localName !== "br";
    return flows && !isSpacedOut(part, style) ? inner : ` ${inner} `;
  };
  return tidy(walk(node));
}

export const DROP_DOWNS = "[aria-haspopup=listbox]:not(input), [role=combobox]:not(input, select)";

// A drop-down may be labelled by its caption and by the choice that it shows.
export function labellersOf(element) {
  const ids = attribute(element, "aria-labelledby").split(" ").filter(Boolean);
  const named = ids.map((id) => element.getRootNode().getElementById(id));
  const hasCaption = named.some((it) => it && !isInside(it, element));
  const isChoice = (it, at) =>
    (at > 0 || hasCaption) && element.matches(DROP_DOWNS) && isInside(it, element);
  return named.filter((it, at) => it && it !== element && !isChoice(it, at));
}

export function labelOf(element) {
  const named = labellersOf(element);
  const text = (parts) => tidy(parts.map((part) => textOf(part, true)).join(" "));
  return text(named) || attribute(element, "aria-label") || text(labelsOf(element));
}

// An editor keeps its hint where its style sheet can draw it.
export const hintOf = (element) =>
  attribute(element, "placeholder") ||
  attribute(element, "aria-placeholder") ||
  (element.isContentEditable ? attribute(element, "data-placeholder") : "");

export function nameOf(element) {
  const title =
    attribute(element, "title") || attribute(element, "data-tooltip").replace(MADE_UP_ID, "");
  if (element.matches("input") && roleOf(element) === "button") {
    const standard = { submit: "Submit", reset: "Reset" }[element.type];
    return (
      attribute(element, "aria-label") ||
      attribute(element, "alt") ||
      tidy(element.value) ||
      title ||
      standard ||
      ""
    );
  }
  if (element.matches(`${TABLES}, fieldset, form, dialog, [role=dialog]`)) {
    const heading = element.querySelector(HEADINGS);
    return labelOf(element) || (heading ? textOf(heading) : "");
  }
  const holdsValue = element.matches(FIELDS) || element.isContentEditable;
  return labelOf(element) || (holdsValue ? "" : textOf(element) || textOf(element, true)) || title;
}
