// The text that a person sees in a cell or a card.

import { isLineNumber } from "./code-editors.js";
import { closest, textOf, tidy } from "./elements.js";
import { boxOf, drawnIn, hasOwnText, isNear, overlapAcross, overlapDown } from "./layout.js";

const FAR_OFF = 500; // Pixels.
const TOOL_WORDS = /^(copy( to clipboard)?|edit|delete|remove|refresh|filter|sort)$/i;
const CLIPPED_AWAY = /rect\(([01]px,? ?){4}\)|inset\((50|100)%\)|matrix\(\d, 0, 0, 0,/;
const INITIALS = /^\s*(\p{Lu}{1,3}|\p{Ll})\s*$/u;
export const PRICE_OR_DATE = /^\D{0,4}\d[\d.,'/ -]*\D{0,4}$/;
const FOLDED = "details:not([open]) > :not(summary)";

export const isIconWord = (part, { fontFamily }) =>
  /^[^,]*(icons?|symbols)\b/i.test(fontFamily) && /^[a-z_]+$/.test(part.textContent.trim());

export const isOnlyIcon = (element) =>
  isIconWord(element, getComputedStyle(element)) || !textOf(element, false, isIconWord);

export function areInitialsOf(part, name) {
  if (getComputedStyle(part).borderTopLeftRadius === "0px" || !INITIALS.test(part.textContent))
    return false;
  const { width, height } = part.getBoundingClientRect();
  return isNear(width, height) && name[0]?.toUpperCase() === textOf(part)[0]?.toUpperCase();
}

// Letters that are drawn as a picture: an icon font's word, or the initials before a name.
function isPicture(part, holder, style) {
  if (isIconWord(part, style)) return true;
  if (style.borderTopLeftRadius === "0px" || !INITIALS.test(part.textContent)) return false;
  const [initials, whole] = [part.textContent.trim(), textOf(holder)];
  return whole.startsWith(initials) && areInitialsOf(part, whole.slice(initials.length).trim());
}

// Only for screen readers, folded up, or put aside until the pointer comes.
export function isUnseen(part, holder, style = getComputedStyle(part)) {
  if (isPicture(part, holder, style) || part.matches(FOLDED)) return true;
  if (style.opacity === "0") return !part.getAnimations().length;
  if (style.fontSize === "0px" && !part.children.length) return true;
  if (
    CLIPPED_AWAY.test(
      `${style.position === "static" ? "" : style.clip} ${style.clipPath} ${style.transform}`,
    )
  )
    return true;
  const clips = style.overflow !== "visible" && style.display !== "inline";
  if (clips && parseFloat(style.textIndent) < -FAR_OFF) return true;
  if (style.position === "static" && !clips) return false;
  const { width, height, right } = part.getBoundingClientRect();
  const isParked = width > 0 && right < holder.getBoundingClientRect().left - FAR_OFF;
  return isParked || (clips && Math.min(width, height) <= 1);
}

// A progress bar draws its text twice in one place, in two colours.
function liesOn(one, other) {
  if (one.textContent !== other.textContent || other.contains(one)) return false;
  const [upper, lower] = [one, other].map(boxOf);
  return (
    overlapAcross(upper, lower) > Math.min(upper.width, lower.width) / 2 &&
    overlapDown(upper, lower) > Math.min(upper.height, lower.height) / 2
  );
}

// A button, a help sign or a filter that follows a cell's or a heading's own words.
function isTool(part, { cursor }) {
  const isButton = part.matches("button, [role=button]");
  if (isLoneTool(part)) return true;
  if (part.matches("a") && TOOL_WORDS.test(textOf(part).match(/^[([](.*)[)\]]$/)?.[1])) return true;
  if (part.matches("[role=combobox]")) return Boolean(closest(part, "th, [role=columnheader]"));
  return (isButton || cursor === "help" || part.matches("a")) && /^[?×✕ⓘ⋮⋯]$/.test(textOf(part));
}

export const isLoneTool = (element) =>
  element.matches("button, [role=button]") && TOOL_WORDS.test(textOf(element));

// The arrow that unfolds a row, or a drop-down's cross or count of what it holds.
const isBareSign = (part) =>
  (part.matches("button, [role=button], [aria-expanded]") && /^[▸▾▶▼►▹▿]$/.test(textOf(part))) ||
  (part.textContent === "×" && part.matches("[role=combobox] *")) ||
  (/^\d+$/.test(part.textContent) && part.matches("[role=combobox] * + [class$=-count]"));

// A price or a date that is struck out beside the one that holds.
export function isSuperseded(part, holder, { textDecorationLine }) {
  if (!textDecorationLine.includes("line-through")) return false;
  const own = textOf(part);
  return PRICE_OR_DATE.test(own) && /\d/.test(textOf(holder).replace(own, ""));
}

export function seenTextOf(element) {
  const seen = [];
  const hasWords = () => hasOwnText(element) || seen.some((it) => !TOOL_WORDS.test(textOf(it)));
  return textOf(element, false, (part, style) => {
    if (isUnseen(part, element, style) || isBareSign(part)) return true;
    if (isSuperseded(part, element, style) || isLineNumber(part)) return true;
    if (isTool(part, style) && hasWords()) return true;
    if (!hasOwnText(part)) return false;
    if (seen.some((other) => liesOn(part, other))) return true;
    seen.push(part);
    return false;
  });
}

// biome-ignore lint/performance/useDomNodeTextContent: its lines count.
export const linesIn = (element) => (element.innerText ?? "").split("\n").map(tidy);

// Words that only a screen reader says are set aside, and so have a line of their own.
export function seenLinesIn(element) {
  const unseen = drawnIn(element).filter((it) => it !== element && isUnseen(it, element));
  const texts = unseen.map((it) => textOf(it));
  return linesIn(element).filter((line) => !texts.includes(line));
}
