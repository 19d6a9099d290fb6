// What else a person may call a control: its main words, its tooltip, or what its icon shows.

import {
  attribute,
  BUTTONS,
  closest,
  isClear,
  isControl,
  isDisabled,
  isField,
  isShown,
  labelsOf,
  nameOf,
  parentOf,
  textOf,
} from "./elements.js";
import { popUpAround } from "./layers.js";
import { around, drawnIn, hasOwnText } from "./layout.js";
import { listensForClicks } from "./listeners.js";
import { isIconWord, isUnseen, seenTextOf } from "./seen-text.js";
import { fold, likeness, MAINLY, MENTIONED, NEARLY, nameLikeness, PARTLY } from "./words.js";

const ORNAMENTS = /^[\p{S}«»‹›\s]+|[\p{So}«»‹›>→\s]+$/gu;
const COUNT_OR_UNIT =
  /\s*[([]([^\p{L}]+|[A-Z]{3}|\p{Ll}{1,2}|(in )?(min|hour|day)\w*)[)\]][\s:*]*$/u;
const ORDINAL = /^([[({]\d{1,2}[\])}]|\d{1,2}[.)]) /;
const TOOLTIP = /(title|tooltip|-tip|tip(py)?-(content|text))$/;
const MORE = /^(more|actions|options|menu|…|\.\.\.|⋮|⋯)$/;
// By what a person calls an icon, the words that icon sets commonly name it with.
const ICONS = [
  [/^(delete|remove)$/, /\b(trash|delete|remove|bin)\b/],
  [/^(edit|change|modify)$/, /\b(edit|pencil|pen)\b/],
  [/^(add|new|create|\+)$/, /\b(plus|add)\b/],
  [MORE, /\b(ellipsis|dots|more|kebab|overflow menu)\b/],
  [/^(view|show|open|details)$/, /\b(eye|visibility)\b/],
  [/^(search|find)$/, /\b(search|magnify|magnifying)\b/],
  [/^settings$/, /\b(cogs?|gears?|settings)\b/],
  [/^(refresh|reload)$/, /\b(refresh|reload)\b/],
  [/^close$/, /\b(close|times|xmark)\b/],
  [/^save$/, /\b(save|floppy)\b/],
  [/^filters?$/, /\b(filter|funnel)\b/],
  [/^download$/, /\bdownload\b/],
  [/^upload$/, /\bupload\b/],
  [/^print$/, /\bprint(er)?\b/],
];

// Without a place in a list, a count, a shortcut, a unit or a second line that explains.
function mainWordsOf(element) {
  const holder = isField(element) ? labelsOf(element).find(isShown) : element;
  let hasBegun = Boolean(holder) && hasOwnText(holder);
  const isTrimming = (part, style) => {
    const isBadge = /^\d+\+?$/.test(textOf(part)) && style.backgroundColor !== "rgba(0, 0, 0, 0)";
    const isLater = hasBegun && (!style.display.startsWith("inline") || isBadge);
    if (isUnseen(part, holder, style) || isLater || part.matches("small, kbd")) return true;
    hasBegun ||= hasOwnText(part);
    return false;
  };
  const text = (holder && textOf(holder, false, isTrimming)) || nameOf(element);
  return text.replace(ORDINAL, "").replace(COUNT_OR_UNIT, "").replace(ORNAMENTS, "");
}

const isIconSized = (element) => element.getBoundingClientRect().width < 60;

// One that shows only a picture.
export const isBareControl = (element) =>
  (!element.textContent.trim() || element.matches("a, button, [role=button]")) &&
  !isField(element) &&
  (isControl(element) || (listensForClicks(element) && isIconSized(element))) &&
  !closest(parentOf(element), "a[href], button") &&
  !nameOf(element);

// It has words for screen readers, and people know it by its tooltip.
const hasOnlyUnseenWords = (element) =>
  element.matches(BUTTONS) &&
  element.children.length > 0 &&
  !hasOwnText(element) &&
  !seenTextOf(element);

const hoveredTips = new WeakMap();
const tipsSeen = new Set();

// "Pause" may turn into "Resume", so a tooltip holds only while its control looks the same.
const stateOf = (control) => `${isDisabled(control)} ${control.innerHTML}`;
function hoveredTip(control) {
  const { words, state } = hoveredTips.get(control) ?? {};
  return state === stateOf(control) ? words : undefined;
}

function withWrapper(control) {
  const wrapper = parentOf(control);
  return [...drawnIn(control), ...(wrapper?.children.length === 1 ? [wrapper] : [])];
}

// A script that draws a tooltip keeps its text in an attribute, or in a hidden element.
export function tooltipsOf(control) {
  const parts = withWrapper(control);
  const described = control.getRootNode().getElementById(attribute(control, "aria-describedby"));
  const kept = parts.flatMap((it) => [...it.attributes]).filter((it) => TOOLTIP.test(it.name));
  const drawn = ["::before", "::after"].map((side) => getComputedStyle(control, side).content);
  const written = drawn.map((content) => content.match(/^"(.*\p{L}{2}.*)"$/u)?.[1]);
  return [...kept.map((it) => it.value), ...written, described?.textContent, hoveredTip(control)];
}

// A bubble with a control in it is a menu.
function isTooltip(element) {
  const bubble = hasOwnText(element) && element.textContent.length < 80 && popUpAround(element);
  return (
    Boolean(bubble) &&
    isClear(element) &&
    textOf(bubble) === textOf(element) &&
    !drawnIn(bubble).some(isControl)
  );
}

export const openTooltips = () =>
  drawnIn(document.body)
    .filter(isTooltip)
    .map((it) => textOf(it));

// Such a bubble names its control, and is not there to be clicked.
export const isKnownTooltip = (element) =>
  !isControl(element) &&
  tipsSeen.has(textOf(element)) &&
  textOf(popUpAround(element) ?? document.body) === textOf(element);

export const wasHovered = (control) => hoveredTip(control) !== undefined;

export function nameByTooltip(control, words) {
  hoveredTips.set(control, { words, state: stateOf(control) });
  if (words) tipsSeen.add(words);
}

// Three shapes in a thin line, whatever the picture is called.
function showsThreeDots(control) {
  const isPainted = (it) =>
    ["fill", "stroke"].some((name) => getComputedStyle(it)[name] !== "none");
  const shapes = [...control.querySelectorAll("path, circle, ellipse")].filter(isPainted);
  const strokes = shapes.flatMap((it) => attribute(it, "d").match(/M|[zZ] ?m|h\.01 ?m/g) ?? [it]);
  const { width, height } = around(shapes.map((it) => it.getBoundingClientRect()));
  return [3, 6].includes(strokes.length) && Math.max(width, height) > 2.8 * Math.min(width, height);
}

function isIconOf(control, wanted) {
  if (MORE.test(fold(wanted)) && showsThreeDots(control)) return true;
  const [, icon] = ICONS.find(([called]) => called.test(fold(wanted))) ?? [];
  const marks = (control.matches("svg") ? withWrapper(control) : drawnIn(control)).flatMap((it) =>
    [
      "class",
      "data-icon",
      "data-testid",
      "icon",
      "src",
      ...(it.matches("use") ? ["href", "xlink:href"] : []),
    ].map((name) => attribute(it, name).slice(0, 200)),
  );
  const words = [...marks, textOf(control)]
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[-_\d]/g, " ");
  return Boolean(icon?.test(words.toLowerCase()));
}

const ICON_CLASS = /icon|glyph|^(fa|bi|mdi|ri|ti|pi|ph|la|bx|feather|lucide|octicon)-/i;

// What tells one picture from another, as a selector.
function markOf(part) {
  const classes = [...part.classList].filter((it) => ICON_CLASS.test(it));
  const stated = ["data-icon", "data-testid", "icon", "src", "d"]
    .concat(part.matches("use") ? ["href"] : [])
    .filter((name) => attribute(part, name))
    .map((name) => {
      const start = part.getAttribute(name).split("?")[0].slice(0, 80);
      return `[${name}^=${JSON.stringify(start)}]`;
    });
  return classes.map((it) => `.${CSS.escape(it)}`).join("") + (stated[0] ?? "");
}

// A selector for the controls that show the same picture as this one.
export function iconSelectorOf(control) {
  const [own, ...inner] = [control, ...control.querySelectorAll("*")].map(markOf);
  const marks = inner.filter(Boolean).slice(0, 2);
  const parts = marks.map((mark) => `:has(${mark})`).join("");
  return own || parts ? control.localName + own + parts : "";
}

// "Add phone" may be plain text beside a "+". The bin beside a name is not what that name means.
export function buttonBeside(caption) {
  const [verb] = textOf(caption).split(" ");
  const beside = [caption.previousElementSibling, caption.nextElementSibling].filter(Boolean);
  const showsIt = (it) => !seenTextOf(it).replace(/^[a-z_]+$/, "") && isIconOf(it, verb);
  const buttons = beside.filter((it) => isControl(it) && !isField(it) && showsIt(it));
  return buttons.length === 1 ? buttons[0] : null;
}

// "Shipping city" is the field "City" in the group "Shipping address".
function isNamedWithGroup(field, wanted) {
  const [name, words] = [fold(nameOf(field)), fold(wanted)];
  if (!name || !words.endsWith(` ${name}`)) return false;
  const legend = closest(field, "fieldset")?.querySelector(":scope > legend");
  return Boolean(legend && likeness(textOf(legend), fold(words.slice(0, -name.length))));
}

// Three dots may have no name, or one that only a screen reader says, like "Dataset actions".
const isMenuCalledMore = (element, wanted) =>
  MORE.test(fold(wanted)) &&
  element.matches("[aria-haspopup]") &&
  !seenTextOf(element) &&
  /\b(more|actions|options|menu)\b/i.test(nameOf(element) || attribute(element, "aria-haspopup"));

const isPencil = (element, wanted) =>
  fold(wanted) === "edit" &&
  /^(update|change|modify)\b/i.test(nameOf(element)) &&
  !textOf(element) &&
  isIconOf(element, wanted);

// `grade` is how well the element's own name fits.
export function otherNameGrade(element, wanted, grade, byIcon) {
  if (grade === PARTLY) {
    const withoutIcons = likeness(textOf(element, false, isIconWord), wanted);
    if (withoutIcons > PARTLY && !isField(element)) return withoutIcons;
    return nameLikeness(mainWordsOf(element), wanted) >= NEARLY ? MAINLY : 0;
  }
  if (isField(element)) return isNamedWithGroup(element, wanted) ? MAINLY : 0;
  if (byIcon && (isMenuCalledMore(element, wanted) || isPencil(element, wanted))) return MENTIONED;
  const isBare = isBareControl(element);
  if (!isBare && !hasOnlyUnseenWords(element)) return 0;
  const tip = Math.max(...tooltipsOf(element).map((text) => likeness(text, wanted)));
  return Math.min(tip, MAINLY) || (byIcon && isBare && isIconOf(element, wanted) ? MENTIONED : 0);
}
