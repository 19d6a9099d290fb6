// Signs of more rows, where no control surely leads to them. Such controls are not tried.

import { closest, isShown, nameOf, parentOf, textOf } from "./elements.js";
import { boxOf, inLines, isAside } from "./layout.js";
import { hasCursor, isUsable } from "./page-numbers.js";
import { NOT_ROWS, pointsTo, says } from "./pager-words.js";

const ALL =
  /^((show|view|see|list|display) (all( \p{L}+)?|(the )?full list)|alle anzeigen|tout afficher)$/iu;
const LEADS_ON =
  /^(next (?!step)\p{L}+s|more \p{L}+s|get more|earlier\b.*|load (previous|the rest).*|forward|page down|go to page \d+|mehr)$/iu;
const EITHER_WAY = /prev|next|left|right|back|forward/i;
const DOWNWARDS = /(chevron|angle|arrow|caret).?down|expand.?more|ellipsis/i;
const PLAIN_PAGER = /^(page 1|1 2( \d+)*|prev(ious)? (\d+ )*next|(load|show) more\W*)$/i;
const PAGE_SIZE = /\b(per|\/) ?page\b|page size|pro seite|par page|por página/i;
const SMALLEST_PAGE = 10;

// As a pager's are on its first page.
function areOffThenOn(controls) {
  const [bare = []] = inLines(
    controls.filter((it) => !nameOf(it)),
    boxOf,
  );
  return bare.length > 1 && !isUsable(bare[0]) && isUsable(bare.at(-1));
}

function buttonUnder(under) {
  const leadsOn = (it) => (says(it, LEADS_ON) && !says(it, NOT_ROWS)) || hasCursor(it);
  const unfolds = (it) => pointsTo(it, /^(…|\.\.\.|[⌄▾▼↓])$/, DOWNWARDS);
  const plain = under.filter((it) => isUsable(it) && !it.matches("[aria-haspopup]"));
  const named = plain.find(leadsOn);
  if (named) return `"${nameOf(named)}"`;
  return plain.length === 1 && unfolds(plain[0]) ? "The button under them" : "";
}

// Like 10, 50, 100, whatever its caption says.
function offersSizes({ options }) {
  const sizes = [...options].map((it) => Number(it.label)).filter(Boolean);
  const grows = (size, at) => size % 5 === 0 && (at === 0 || size > sizes[at - 1] * 1.2);
  return sizes.length > 2 && sizes.length >= options.length - 1 && sizes.every(grows);
}

// Words of a pager in which nothing looks clickable, or a page size that the rows just fill.
function wordsAround({ rowCount, isUnder }, elements) {
  const short = elements.filter((it) => it.textContent.length < 100 && isShown(it) && !isAside(it));
  const pager = short.find((it) => isUnder(it) && PLAIN_PAGER.test(textOf(it)));
  if (pager) return `"${textOf(pager)}"`;
  const isFull = (select) =>
    parseInt(select.selectedOptions[0]?.label, 10) === rowCount &&
    (offersSizes(select) ||
      PAGE_SIZE.test(`${nameOf(select)} ${select.options[0].label} ${textOf(parentOf(select))}`));
  return short.some((it) => it.matches("select") && isFull(it)) ? "A larger page size" : "";
}

function alphabetIn(controls) {
  const letters = controls.filter((it) => /^\p{Lu}$/u.test(textOf(it)));
  const isOpen = (it) => closest(it, "[aria-current], .active, .selected, .current");
  const hasAll = controls.some((it) => /^((show )?all|alle|tous|todos|\*)$/i.test(textOf(it)));
  const initials = new Set(letters.filter((it) => !isOpen(it)).map((it) => textOf(it)));
  return initials.size > 3 && !hasAll ? "The letters of the alphabet" : "";
}

// What may lead to more rows, but could as well change what the list is of.
export function untriedIn(bar, elements) {
  const { controls, looksFull, rowCount, isUnder, isOver } = bar;
  const under = controls.filter(isUnder);
  if (looksFull && areOffThenOn(under)) return "The buttons under them";
  const isArrow = (it) => isOver(it) && pointsTo(it, /^[‹›«»<>←→]+$/, EITHER_WAY);
  if (looksFull && areOffThenOn(controls.filter(isArrow))) return "The arrows over them";
  const toAll = under.find((it) => says(it, ALL));
  if (toAll) return `"${nameOf(toAll)}"`;
  const isFullPage = looksFull && rowCount >= SMALLEST_PAGE;
  const sign = isFullPage && (buttonUnder(under) || wordsAround(bar, elements));
  return sign || alphabetIn(controls);
}
