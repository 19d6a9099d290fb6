// What a page says of a listing's size, and of the part of it that is open.

import { childrenOf, classesOf, isControl, isInside, parentOf, textOf, tidy } from "./elements.js";
import { ancestorsOf, boxOf, hasOwnText, isAside, overlapDown } from "./layout.js";
import { controlAround, numberIn } from "./page-numbers.js";

const COUNT = "(\\d{1,3}(?:[.,' ]\\d{3})+|\\d+)";
const OF =
  "(?:\\p{L}+ )?(?:(?:of|out of|from)(?: a)?(?: total(?: of)?)?|/|von(?: insgesamt)?|sur|de|di|van|av|af|z|из)";
const RANGE = new RegExp(
  `(?<![\\d/.-])${COUNT} ?(?:[-–—~]|\\.\\.|to|through|bis|à|al?|tot) ?${COUNT} ?(?:${OF}|[,(] ?total:?) ?${COUNT}(?![\\d/])`,
  "iu",
);
const SHOWN = new RegExp(`(?:showing|displaying|viewing|loaded) ${COUNT} ${OF} ${COUNT}`, "iu");
const PAGE = /\b(?:page|seite|página|pagina) (\d+) ?(?:of|\/|von|sur|de|di|van) ?(\d+)/i;
const COUNTED = new RegExp(
  `^(?:found )?${COUNT} (?:total )?(?:results|items|records|entries|rows|matches)\\b(?! (?:per|selected))|^total:? ${COUNT}(?: \\p{L}+s)?$`,
  "iu",
);

const BARE_PAGE = /^(?:page )?(\d{1,5}) ?(?:of|\/|von|sur|de) ?(\d{1,5})(?: pages)?$/i;
const SHOWS_ALL = new RegExp(`^(?:show|view|see|display) all \\(?${COUNT}\\b`, "i");

const NUMBERED = new RegExp(
  `^${COUNT} (?!(?:second|minute|hour|day|week|month|year|byte)s)\\p{L}+s$`,
  "iu",
);
const TITLED = new RegExp(`^\\p{L}[\\p{L} ]+ \\(${COUNT}\\)$`, "u");
const ROWS = "(?:results|rows|records|entries|items|matches|hits)";
const IN_BRACKETS = new RegExp(`\\(${COUNT} (?:${ROWS}|members)\\)`, "i");
const LOOSELY_COUNTED = new RegExp(
  [
    `^${COUNT} (?:(?:in )?total|\\p{L}+ found|treffer|ergebnisse|einträge|résultats|resultados)\\.?$`,
    `^(?:count|${ROWS}|total \\p{L}+s): ${COUNT}$`,
    `\\b(?:returned|found|of about) ${COUNT}(?: ${ROWS}\\b|\\.?$)`,
    `\\d \\(${COUNT} total\\)`,
    `^(?:\\p{L}+ ){0,3}\\d+ (?:of|von|sur|/) ${COUNT}(?: (?!pages|steps|selected)\\p{L}+)?$`,
  ].join("|"),
  "iu",
);
const CUT_SHORT = new RegExp(
  [
    `\\bonly the (?:first|last|latest|top) ${COUNT}`,
    `\\b(?:showing|displaying) only (?:the )?(?:first )?${COUNT}`,
    `\\b(?:list|${ROWS}) (?:is|are|was|were|has been|have been) (?:truncated|cut off)`,
    `\\b(?:showing|displaying) (?:the )?(?:first|latest|top) ${COUNT} ${ROWS}(?! of)`,
    `\\b(?:list|${ROWS}) (?:is |are )?limited to ${COUNT}(?![\\d\\p{L} ]* per )`,
    `\\bmore ${ROWS} (?:are )?(?:available|exist|not shown|hidden)`,
    `\\d of (?:many|more than \\d+)$`,
    `\\btoo many ${ROWS}`,
    `^(?:…|\\.\\.\\.) ?and \\d+ more\\b`,
  ].join("|"),
  "iu",
);

export const statesPlace = (text) => RANGE.test(text) || PAGE.test(text);

// The nearest short text that fits the pattern, with the element that holds it.
function statement({ elements, ours, rows }, pattern) {
  const holdsRows = new Set([...rows].slice(0, 1).flatMap(ancestorsOf));
  const loose = [...holdsRows].flatMap(childrenOf).filter((it) => it.nodeType === Node.TEXT_NODE);
  const short = [...elements, ...loose].filter(
    (it) => !holdsRows.has(it) && it.textContent.length < 200,
  );
  const holders = short.filter((it) => /\d/.test(it.textContent) && pattern.test(textOf(it)));
  const [element] = ours(holders.filter((it) => !holders.some((o) => o !== it && isInside(o, it))));
  return element && { element, numbers: textOf(element).match(pattern).slice(1).map(numberIn) };
}

// "2 / 3", or "Page [2] of 3" with a box to type in, between two controls or beside them.
function barePlace({ elements, ours }, controls) {
  const typed = (it) => it.querySelector("input")?.value ?? "";
  const wordsIn = (it) => {
    const words = textOf(it, false, (part) => isControl(part) && !/\d/.test(textOf(part)));
    return tidy(words.replace(/^(page)? ?(?=of\b|\/)/i, `$1 ${typed(it)} `));
  };
  const isBetweenArrows = (it) =>
    controls.filter(
      (control) =>
        isInside(control, parentOf(it)) &&
        !/\w\w/.test(textOf(control)) &&
        overlapDown(boxOf(control), boxOf(it)) > 0,
    ).length > 1;
  const isPlace = (it) =>
    BARE_PAGE.test(wordsIn(it)) &&
    (isBetweenArrows(it) ||
      (typed(it) && /pag(er|in)|^page /i.test(`${textOf(it)} ${marksAround(it)}`)));
  const marksAround = (it) => [it, ...ancestorsOf(it).slice(0, 2)].map(classesOf).join();
  const short = elements.filter((it) => it.textContent.length < 60 && /\d/.test(it.textContent));
  const [element] = ours(short.filter(isPlace).reverse());
  const numbers = element ? wordsIn(element).match(BARE_PAGE).slice(1).map(Number) : [];
  return numbers[0] > 0 && numbers[0] <= numbers[1] ? { element, numbers } : undefined;
}

// Sizes stated with no range, like "130 items" or "Total: 130". The nearest first.
export function statedCounts({ elements, ours }) {
  const short = elements.filter((it) => hasOwnText(it) && it.textContent.length < 200);
  const patternsFor = (it) =>
    controlAround(it)
      ? [SHOWS_ALL]
      : [
          COUNTED,
          LOOSELY_COUNTED,
          NUMBERED,
          IN_BRACKETS,
          ...(it.matches("h1, h2") ? [TITLED] : []),
        ];
  const stated = (it) =>
    patternsFor(it)
      .map((pattern) => textOf(it).match(pattern))
      .find(Boolean);
  const isCount = (it) => /\d/.test(it.textContent) && stated(it);
  return ours(short.filter(isCount)).map((it) => numberIn(stated(it).slice(1).find(Boolean)));
}

// Words like "Only the first 100 results are shown".
export function saysCutShort(near) {
  const isSaid = (it) =>
    hasOwnText(it) && it.textContent.length < 300 && CUT_SHORT.test(textOf(it));
  const [notice] = near.ours(near.elements.filter((it) => isSaid(it) && !isAside(it)));
  const limit = notice && textOf(notice).match(CUT_SHORT).slice(1).find(Boolean);
  return { cut_short: notice ? textOf(notice) : "", limit: limit ? numberIn(limit) : 0 };
}

// `range` is like "1–50 of 300", and `place` like "Page 1 of 6". `arrows` stand under the list.
export function statementsAbout(near, arrows) {
  const [range, shown, worded] = [RANGE, SHOWN, PAGE].map((it) => statement(near, it));
  const place = worded ?? (range || shown ? undefined : barePlace(near, arrows));
  const [first, last, total] = range?.numbers ?? (shown ? [1, ...shown.numbers] : []);
  return { range, place, first, last, total };
}
