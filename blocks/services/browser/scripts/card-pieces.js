// The texts of a card, each as `{ element, text }`. A sentence stays in one piece.

import { cellValue, inFull } from "./cells.js";
import { attribute, BUTTONS, childrenOf, isShown, parentOf, textOf, tidy } from "./elements.js";
import { isHighlight, isInline, runsIn } from "./highlights.js";
import { hasOwnText, isElement, isText, oncePerTask } from "./layout.js";
import { isSuperseded, isUnseen, PRICE_OR_DATE, seenTextOf } from "./seen-text.js";

export const TITLES = "h1, h2, h3, h4, h5, h6, [role=heading]";
const SENTENCE_WORDS = 8;
// Words by which pages' authors commonly name these.
const DESCRIPTION = /(^|[-_\s])(description|snippet|excerpt)($|\s)/i;
const TAGS = /(^|[-_\s])(tags|tag-?list|keywords)($|\s)/i;
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\\p{L}{0,6}\\.?";
const CURRENCY = "(\\p{Sc}|EUR|USD|GBP|CHF)";
const AMOUNT = `([-−+] ?)?(${CURRENCY} ?)?[-−]?\\d[\\d.,']*( [.,]?\\d\\d)?( ?${CURRENCY})?`;
const PART_OF_VALUE = new RegExp(`^([-−+]|[.,]\\d\\d|${CURRENCY}|${MONTH})$`, "iu");
const WHOLE_VALUE = new RegExp(`^(${AMOUNT}|(${MONTH} \\d\\d?|\\d\\d? ${MONTH})( \\d{4})?)$`, "iu");

const isDrawn = (it) => isShown(it) || it.checkVisibility({ visibilityProperty: true });

const flows = (it) =>
  isHighlight(it) || (isInline(it) && !it.matches(`${BUTTONS}, time, [class]:not(b, em)`));

function isSentence(element) {
  const own = childrenOf(element).filter(isText);
  return own.flatMap((it) => it.data.match(/\p{L}{2,}/gu) ?? []).length >= SENTENCE_WORDS;
}

// Paragraphs under that name, and not a box of several values.
function isDescription(element, inner) {
  if (!DESCRIPTION.test(attribute(element, "class"))) return false;
  if (element.querySelector(`${TITLES}, dt, time, button`) || /^[^.]{1,30}:/.test(textOf(element)))
    return false;
  const filled = inner.filter((it) => textOf(it));
  const paragraphs = filled.filter((it) => hasOwnText(it) && !isInline(it));
  const isOneKind = new Set(paragraphs.map((it) => it.classList[0])).size === 1;
  const isProse = (it) => isSentence(it) || /\p{L}{3}\.$/u.test(textOf(it));
  return isOneKind && (filled.length === 1 || paragraphs.some(isProse));
}

// An amount's sign, currency and cents may each have a box, as may a date's day and month.
function isOneValue(element, inner) {
  if (element.textContent.length > 200 || inner.length > 5 || !/\d/.test(element.textContent))
    return false;
  const isPart = (it) => PART_OF_VALUE.test(it.textContent.trim()) || it.matches("sup");
  return inner.some(isPart) && WHOLE_VALUE.test(seenTextOf(element));
}

function isOldValue(child) {
  const beside = [child.previousElementSibling, child.nextElementSibling];
  const isFigure = (it) => it && PRICE_OR_DATE.test(tidy(it.textContent));
  return beside.some(isFigure) && isSuperseded(child, parentOf(child), getComputedStyle(child));
}

function isOneText(element, inner) {
  if (isDescription(element, inner)) return true;
  if (!hasOwnText(element) && !inner.some(isHighlight)) return false;
  if (element.matches(TITLES) || inner.every(flows)) return true;
  return isSentence(element) && inner.every((it) => isInline(it) || !textOf(it));
}

// A link that is only an icon goes by its name.
function piecesOfChild(child, holder) {
  if (child.matches("svg") || !isDrawn(child) || isOldValue(child)) return [];
  if (/^[|·•]$/.test(tidy(child.textContent))) return [];
  const isLink = child.matches("a[href]");
  const pieces = isUnseen(child, holder) && !isLink ? [] : piecesOf(child);
  if (pieces.length || !isLink) return pieces;
  const name = textOf(child) || attribute(child, "aria-label") || attribute(child, "title");
  return name ? [{ element: child, text: name }] : [];
}

function loosePiece(element, run) {
  const text = tidy(run).replace(/^[·•|,–-]\s+|\s+[·•|,–-]$/g, "");
  return /[\p{L}\p{N}]/u.test(text) ? [{ element, text }] : [];
}

// Each value of a big box asks for all the others.
export const piecesOf = oncePerTask(piecesIn);

function piecesIn(element) {
  const inner = childrenOf(element).filter((it) => isElement(it) && !it.matches("svg"));
  const isTags = TAGS.test(attribute(element, "class"));
  if (isOneValue(element, inner)) return [{ element, text: cellValue(element) }];
  if (!isTags && isOneText(element, inner))
    return [{ element, text: inFull(seenTextOf(element), element) }];
  const pieces = runsIn(element).flatMap((run) =>
    typeof run === "string" ? loosePiece(element, run) : piecesOfChild(run, element),
  );
  const isList = isTags && pieces.length && !element.querySelector(TITLES);
  if (!isList || pieces[0].text.endsWith(":")) return pieces;
  return [{ element, text: pieces.map((it) => it.text).join(", "), caption: "Tags" }];
}
