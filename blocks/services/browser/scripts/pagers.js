// What a listing's pager says, and which of its controls lead on and back.

import {
  attribute,
  childrenOf,
  closest,
  describe,
  isControl,
  isInside,
  isShown,
  labelOf,
  nameOf,
  parentOf,
  textOf,
  tidy,
} from "./elements.js";
import {
  ancestorsOf,
  boxOf,
  clipped,
  commonAncestor,
  drawnIn,
  hasOwnText,
  inLines,
  isElement,
  overlapAcross,
  overlapDown,
} from "./layout.js";
import { tooltipsOf } from "./other-names.js";
import {
  controlAround,
  isUsable,
  nextByAddress,
  numberIn,
  pageList,
  pageNumbers,
} from "./page-numbers.js";

const ARROWS = /[‹›«»<>←→⟨⟩❮❯◀▶◄►|…]|\.\.\./g;
const NEXT =
  /^((go to )?(the )?next( page| \d+.*| results| rows| entries| records| items)?|older( \p{L}+)?|weiter|vor|nächste( seite)?|(page )?suivante?|(página )?siguiente|(pagina )?successiv[ao]|avanti|volgende( pagina)?|próxim[ao]( página)?|seguinte|nästa|neste|næste|następna|далее|следующая|次へ|下一页)$/iu;
const BACK =
  /^((go to )?(the )?(prev(ious)?|first)( page| \d+.*)?|newer( \p{L}+)?|zurück|(vorherige|erste)( seite)?|(page )?précédente?|(página )?anterior|(pagina )?precedente|vorige( pagina)?)$/iu;
const LAST = /^last( page)?$/i;
const MORE =
  /^((load|show|view|see|fetch) (\d+ )?(more|older|next)\b.{0,30}|more( results| rows| items)?|(mehr|weitere)( \p{L}+)? (laden|anzeigen)|(afficher|voir|charger) plus.*|(cargar|mostrar|ver) más.*|(carica|mostra) altr[oi].*|meer (laden|tonen))$/iu;
const NOT_ROWS = /filter|option|detail|info|action|setting|about|column/i;
const COUNT = "(\\d{1,3}(?:[.,' ]\\d{3})+|\\d+)";
const OF = "(?:\\p{L}+ )?(?:of|out of|/|von|sur|de|di|van|av|af|z|из)";
const RANGE = new RegExp(
  `(?<![\\d/.-])${COUNT} ?(?:[-–—~]|to|through|bis|à|al?|tot) ?${COUNT} ?${OF} ?${COUNT}(?![\\d/])`,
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
const BAR_REACH = 90; // Pixels under a list, in which its pager stands.

export const turnsPages = (control) => says(control, NEXT) || says(control, BACK);
export const statesPlace = (text) => RANGE.test(text) || PAGE.test(text);
const wordsOf = (element) =>
  [nameOf(element), textOf(element), ...tooltipsOf(element)].map((text) =>
    tidy(text).replace(ARROWS, "").trim(),
  );
const says = (element, pattern) => wordsOf(element).some((words) => pattern.test(words));

// The elements around a listing, but for those that another listing has more claim to.
function surroundings(listing, others) {
  const rows = new Set(listing.lines.filter((it) => !it.isBanner).flatMap((it) => it.elements));
  const rivals = others.filter(
    ({ root }) => !isInside(root, listing.root) && !isInside(listing.root, root),
  );
  const found = [];
  const walk = (element) => {
    if (rows.has(element) || rivals.some(({ root }) => root === element)) return;
    found.push(element);
    for (const child of childrenOf(element).filter(isElement)) walk(child);
  };
  walk(document.body);
  const frames = new Map(
    [listing, ...rivals].map(({ root }) => [root, clipped(root, boxOf(root))]),
  );
  const claim = (root, element) => {
    const [frame, box] = [frames.get(root), boxOf(element)];
    const gap = Math.max(0, -overlapDown(frame, box)) + Math.max(0, -overlapAcross(frame, box));
    const isAbove = box.bottom <= frame.top;
    return ancestorsOf(commonAncestor([root, element])).length * 1e5 - gap - (isAbove ? 30 : 0);
  };
  // The nearest first.
  const ours = (elements) =>
    elements
      .filter((it) => isShown(it.nodeType === Node.TEXT_NODE ? parentOf(it) : it))
      .filter((it) => rivals.every(({ root }) => claim(root, it) <= claim(listing.root, it)))
      .sort((a, b) => claim(listing.root, b) - claim(listing.root, a));
  return { elements: found, ours, rows };
}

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
  const short = elements.filter((it) => it.textContent.length < 60 && /\d/.test(it.textContent));
  const [element] = ours(
    short.filter((it) => BARE_PAGE.test(wordsIn(it)) && isBetweenArrows(it)).reverse(),
  );
  const numbers = element ? wordsIn(element).match(BARE_PAGE).slice(1).map(Number) : [];
  return numbers[0] > 0 && numbers[0] <= numbers[1] ? { element, numbers } : undefined;
}

// A control with only an arrow or a picture on it, which points that way.
function pointsTo(control, glyphs, words) {
  const text = textOf(control);
  if (text && !/^[a-z]+_[a-z_]+$/.test(text)) return glyphs.test(text);
  if (labelOf(control)) return false;
  const marks = drawnIn(control).flatMap((it) =>
    ["class", "src", "href", "name", "icon", "data-icon", "data-testid"].map((name) =>
      attribute(it, name),
    ),
  );
  const code = `${text} ${marks.join(" ")}`;
  return words.test(code) && !/last|first|double/i.test(code);
}

// An arrow that is all there is to its form.
const isBareArrow = (button) =>
  /^[‹›«»<>]+$/.test(tidy(button.matches("input") ? button.value : textOf(button))) &&
  [...button.form.elements].every((it) => it === button || !isShown(it));

// Pictures that tell nothing, beside "Page 2 of 3": half lead back and half on. They are only
// believed if just those are switched off that could lead nowhere from here.
function namelessArrows(controls, { element }, isFirst, isLast) {
  const isNameless = (it) => !nameOf(it) && !(it.form && it.type === "submit");
  const inBox = (box) => controls.filter((it) => isInside(it, box) && isNameless(it));
  const boxes = [element, ...ancestorsOf(element).slice(0, 2)];
  const found = boxes.map(inBox).find((it) => it.length) ?? [];
  const [arrows = []] = inLines(found, boxOf);
  const half = arrows.length / 2;
  const fits = (it, x) => isUsable(it) !== (x < half ? isFirst : isLast);
  const arePaired = [2, 4].includes(found.length) && arrows.length === found.length;
  return arePaired && arrows.every(fits) ? { back: arrows[half - 1], on: arrows[half] } : {};
}

// Pictures that tell nothing, as a pager's are on its first page. They are not tried.
function areOffThenOn(controls) {
  const [bare = []] = inLines(
    controls.filter((it) => !nameOf(it)),
    boxOf,
  );
  return bare.length > 1 && !isUsable(bare[0]) && isUsable(bare.at(-1));
}

// Sizes stated with no range, like "130 items" or "Total: 130". The nearest first.
function statedCounts({ elements, ours }) {
  const short = elements.filter((it) => hasOwnText(it) && it.textContent.length < 200);
  const stated = (it) => textOf(it).match(controlAround(it) ? SHOWS_ALL : COUNTED);
  const isCount = (it) => /\d/.test(it.textContent) && stated(it);
  return ours(short.filter(isCount)).map((it) => numberIn(stated(it).slice(1).find(Boolean)));
}

const isBeside = (one, other) => overlapDown(one, other) > 0 && overlapAcross(one, other) <= 0;

// `others` are the page's other listings.
export function pagerOf(listing, others) {
  const near = surroundings(listing, others);
  const isOutermost = (it) =>
    isControl(it) && !it.matches("select, input:not([type=submit], [type=button], [type=image])");
  const controls = near.ours(near.elements.filter(isOutermost));
  const rowCount = listing.lines.filter((it) => !it.isBanner).length;
  const frame = clipped(listing.root, boxOf(listing.root));
  const lowest = Math.min(frame.bottom, listing.lines.findLast((it) => !it.isBanner)?.box.bottom);
  const isUnder = (it) => boxOf(it).top >= lowest - 1 && boxOf(it).top < frame.bottom + BAR_REACH;
  const { pages, current } = pageNumbers(near);
  const [range, shown, worded] = [RANGE, SHOWN, PAGE].map((it) => statement(near, it));
  const place = worded ?? (range || shown ? undefined : barePlace(near, controls.filter(isUnder)));
  const list = pageList(near);
  const toLast = controls.find((it) => says(it, LAST));
  const signs = [pages[0]?.element, range?.element, place?.element, toLast]
    .filter(Boolean)
    .map(boxOf);
  const isInPager = (it) =>
    signs.some((box) => overlapDown(box, boxOf(it)) > 0) ||
    /pag(e|in)/i.test(
      ancestorsOf(it)
        .slice(0, 3)
        .map((box) => labelOf(box) + attribute(box, "class"))
        .join(),
    );
  const arrow = (glyphs, words, isPlaced = isInPager) =>
    controls.find((it) => isPlaced(it) && pointsTo(it, glyphs, words));
  // Nothing but its place says that such an arrow is a pager's, so the page must look full.
  const looksFull = rowCount >= 5 && (rowCount % 5 === 0 || rowCount % 4 === 0);
  const endsFullPage = (it) => looksFull && isUnder(it) && !(it.form && it.type === "submit");
  const looseArrow = arrow(
    /^([›>→⟩❯▶►»]|>>)$/,
    /next|(chevron|angle|arrow|caret).?(right|forward)/i,
    endsFullPage,
  );
  const numbered = (number) => pages.find((it) => it.number === number)?.control;
  const isEllipsis = (it) => /^(…|\.\.\.)$/.test(textOf(it)) && isInPager(it);
  const isAfterPages = (it) => pages.length && boxOf(it).left > pages.at(-1).box.left;
  // A lone "Next" that sends a form is more likely a wizard's, and must not be tried.
  const sendsForm = (it) =>
    it.type === "submit" && it.form?.method === "post" && !isInPager(it) && !isBareArrow(it);
  const nexts = controls.filter((it) => it.matches("[rel~=next]") || says(it, NEXT));
  const named = nexts.find(isInPager) ?? nexts[0];
  const following = current && numbered(current.number + 1);
  const [first, last, total] = range?.numbers ?? (shown ? [1, ...shown.numbers] : []);
  const isRange = first <= last && last <= total;
  const [from, to, end] = place ? [place.numbers[0], ...place.numbers] : [first, last, total];
  const nameless =
    place || range ? namelessArrows(controls, place ?? range, from === 1, to === end) : {};
  const ways = [
    named && !sendsForm(named) && (!current || isInPager(named) || isUnder(named)) && named,
    following,
    arrow(/^[›>→⟩❯▶►]$/, /next|right|forward/i),
    arrow(/^(»|>>)$/, /^$/),
    controls.find((it) => isEllipsis(it) && isAfterPages(it) && current === pages.at(-1)),
    nameless.on,
    nextByAddress(controls, rowCount),
    looseArrow,
  ];
  const way = ways.find(Boolean);
  const isBelow = (it) => boxOf(it).top >= (listing.lines[0]?.box.bottom ?? 0);
  const more = controls.find(
    (it) =>
      says(it, MORE) &&
      !says(it, NOT_ROWS) &&
      isBelow(it) &&
      !isBeside(boxOf(it), boxOf(listing.root)) &&
      isUsable(it) &&
      !it.matches("[aria-haspopup], [aria-expanded]") &&
      !closest(it, "aside, body > footer"),
  );
  const backs = [
    current?.number > 1 && numbered(1),
    ...controls.filter((it) => it.matches("[rel~=prev]") || (says(it, BACK) && !sendsForm(it))),
    arrow(/^[‹<←⟨❮◀◄]$/, /prev|left|back/i),
    current && numbered(current.number - 1),
    nameless.back,
    way && way === looseArrow && arrow(/^[‹<←⟨❮◀◄]$/, /prev|left|back/i, isUnder),
  ];
  const back = backs.find((it) => it && isUsable(it));
  const next = way && isUsable(way) ? way : more;
  return {
    next: next ? describe(next) : null,
    back: back ? describe(back) : null,
    list: list ? describe(list) : null,
    adds_rows: Boolean(next) && next === more,
    is_doubtful: Boolean(named && sendsForm(named) && isUsable(named)),
    has_odd_arrows: !way && looksFull && areOffThenOn(controls.filter(isUnder)),
    first: isRange ? first : null,
    last: isRange ? last : null,
    total: isRange ? total : null,
    counts: statedCounts(near),
    page: current?.number ?? place?.numbers[0] ?? (list ? list.selectedIndex + 1 : null),
    pages: place?.numbers[1] ?? pages.at(-1)?.number ?? list?.options.length ?? null,
  };
}
