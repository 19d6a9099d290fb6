// The texts of a card, each as `{ element, text }`. A sentence stays in one piece.

import { attribute, BUTTONS, childrenOf, isShown, textOf, tidy } from "./elements.js";
import { isHighlight, isInline, runsIn } from "./highlights.js";
import { hasOwnText, isElement, isText, oncePerTask } from "./layout.js";
import { isUnseen, seenTextOf } from "./seen-text.js";

export const TITLES = "h1, h2, h3, h4, h5, h6, [role=heading]";
const SENTENCE_WORDS = 8;
// Words by which pages' authors commonly name these.
const DESCRIPTION = /(^|[-_\s])(description|snippet|excerpt)($|\s)/i;
const TAGS = /(^|[-_\s])(tags|tag-?list|keywords)($|\s)/i;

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

function isOneText(element, inner) {
  if (isDescription(element, inner)) return true;
  if (!hasOwnText(element) && !inner.some(isHighlight)) return false;
  if (element.matches(TITLES) || inner.every(flows)) return true;
  return isSentence(element) && inner.every((it) => isInline(it) || !textOf(it));
}

// A link that is only an icon goes by its name.
function piecesOfChild(child, holder) {
  if (child.matches("svg") || !isDrawn(child)) return [];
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
  if (!isTags && isOneText(element, inner)) return [{ element, text: seenTextOf(element) }];
  const pieces = runsIn(element).flatMap((run) =>
    typeof run === "string" ? loosePiece(element, run) : piecesOfChild(run, element),
  );
  const isList = isTags && pieces.length && !element.querySelector(TITLES);
  if (!isList || pieces[0].text.endsWith(":")) return pieces;
  return [{ element, text: pieces.map((it) => it.text).join(", "), caption: "Tags" }];
}
