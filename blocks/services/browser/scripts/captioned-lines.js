// A text that has more than the caption: its value, or the rest of a longer caption.

import { closest, parentOf, textOf, tidy } from "./elements.js";
import { looseTextsIn } from "./highlights.js";
import { boxesIn } from "./layout.js";
import { linesIn, seenLinesIn, seenTextOf } from "./seen-text.js";
import { readValue } from "./values.js";
import { fold, likeness } from "./words.js";

const LINE_CAPTION = /^\p{L}[\p{L} ]{0,30}:( |$)/u;
const NEXT_PAIR = /( [|·•] \p{L}|[,;] \p{Lu})[\p{L} ]{0,30}: .*/u;
const PAIR_START = /(?<=[|·•,;.!] )/;
const TRIMMING = /^(\(.{1,30}\)|\[.{1,30}\]|[\d.,]+ ?%|in \p{Sc}|in [A-Z]{3})[\s:*]*$/u;

const isLedBy = (caption, line) =>
  line.toLowerCase().startsWith(fold(caption)) && /^ ?:/.test(line.slice(fold(caption).length));

// As in "Running: 3", where caption and value are one text.
export const hasLineFor = (caption, element) =>
  linesIn(element).some((line) => isLedBy(caption, line));

// As in "Order: 12 | Status: Paid".
function fromItsPair(caption, text) {
  const parts = text.split(PAIR_START);
  const start = parts.findIndex((part) => isLedBy(caption, part));
  return start < 0 ? text : parts.slice(start).join("").replace(NEXT_PAIR, "");
}

// In a text of several lines, from the caption's line up to the next line that has a caption.
export function restAfter(caption, element) {
  const lines = seenLinesIn(element);
  const own = likeness(seenTextOf(element), caption) ? seenTextOf(element) : readValue(element);
  const start = lines.findIndex((line) => isLedBy(caption, line));
  const end = lines.findIndex((line, at) => at > start && LINE_CAPTION.test(line));
  const isOneOfMany = start > 0 || (start === 0 && end > 0);
  const whole = isOneOfMany ? tidy(lines.slice(start, end < 0 ? undefined : end).join(" ")) : own;
  const text = fromItsPair(caption, whole);
  const begins = text.toLowerCase().startsWith(fold(caption));
  return (begins ? text.slice(fold(caption).length) : text).replace(/^[\s:=]+/, "");
}

// A unit or a rate, as in "Weight (kg)" or "VAT 20%".
export const isTrimming = (rest) => TRIMMING.test(rest);

// Whether "Total due" is a caption as a whole, and not "Total" with its value.
export function isLongerCaption(element, rest) {
  const text = textOf(element);
  const holder = closest(element, "dt, label, th, td") ?? element;
  const isPaired = holder.matches("dt, label, th, td") || boxesIn(parentOf(holder)).length === 2;
  const isFollowed = Boolean(holder.nextElementSibling) && textOf(holder) === text;
  if (text.length > 60 || /:./.test(text) || !isFollowed) return false;
  if (text.endsWith(":") || (isPaired && isTrimming(rest))) return true;
  const isOneText = looseTextsIn(element).includes(text);
  const isMarked = holder.matches("dt, label, th");
  return isOneText && !/\d/.test(rest) && (isMarked || (isPaired && /^\p{Ll}/u.test(rest)));
}
