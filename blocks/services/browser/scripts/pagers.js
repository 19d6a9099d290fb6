// What a listing's pager says, and which of its controls lead on and back.

import {
  attribute,
  childrenOf,
  closest,
  isControl,
  isInside,
  isShown,
  labelOf,
  nameOf,
  parentOf,
  textOf,
  tidy,
} from "./elements.js";
import { describe } from "./facts.js";
import {
  ancestorsOf,
  boxOf,
  clipped,
  commonAncestor,
  drawnIn,
  inLines,
  isElement,
  overlapAcross,
  overlapDown,
  SLACK,
} from "./layout.js";
import { listensForClicks } from "./listeners.js";
import { isUsable, nextByAddress, pageList, pageNumbers } from "./page-numbers.js";
import { BACK, LAST, MORE, NEXT, NOT_ROWS, pointsTo, says, turnsPages } from "./pager-words.js";
import { saysCutShort, statedCounts, statementsAbout } from "./stated-sizes.js";
import { untriedIn } from "./untried-pages.js";

const ARROW_ON = /next|(chevron|angle|arrow|caret).?(right|forward)/i;
const PAGER_ID = /pag(er|in|e.?nav)/i;
const BAR_REACH = 90; // Pixels under a list, in which its pager stands.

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

// An arrow that is all there is to its form.
const isBareArrow = (button, glyphs = /^[‹›«»<>←→]+$/) =>
  glyphs.test(tidy(button.matches("input") ? button.value : textOf(button))) &&
  [...button.form.elements].every((it) => it === button || !isShown(it));

// Some pagers leave out the arrow that could lead nowhere.
function loneArrow(arrow, statement, isFirst) {
  const [own, said] = [arrow, statement].map(boxOf);
  const gap = isFirst ? own.left - said.right : said.left - own.right;
  if (gap < 0 || gap > 40 || overlapDown(own, said) <= 0) return {};
  return isFirst ? { on: arrow } : { back: arrow };
}

// Pictures that tell nothing, beside "Page 2 of 3": half lead back and half on. They are only
// believed if just those are switched off that could lead nowhere from here.
function namelessArrows(controls, { element }, isFirst, isLast) {
  const isNameless = (it) => !nameOf(it) && !(it.form && it.type === "submit");
  const inBox = (box) => controls.filter((it) => isInside(it, box) && isNameless(it));
  const boxes = [element, ...ancestorsOf(element).slice(0, 2)];
  const found = boxes.map(inBox).find((it) => it.length) ?? [];
  const [arrows = []] = inLines(found, boxOf);
  if (found.length === 1 && isFirst !== isLast) return loneArrow(found[0], element, isFirst);
  const half = arrows.length / 2;
  const fits = (it, x) => isUsable(it) !== (x < half ? isFirst : isLast);
  const arePaired = [2, 4].includes(found.length) && arrows.length === found.length;
  return arePaired && arrows.every(fits) ? { back: arrows[half - 1], on: arrows[half] } : {};
}

const isBeside = (one, other) => overlapDown(one, other) > 0 && overlapAcross(one, other) <= 0;

// "Previous" and "Next" above a record's tabs lead to other records.
function belowTabs(controls, near, frame) {
  const tabs = near.elements
    .filter((it) => it.matches("[role=tablist], [class*=tabs]") && isShown(it))
    .map(boxOf)
    .filter((box) => box.bottom <= frame.top + SLACK && overlapAcross(box, frame) > 0);
  return controls.filter((it) => tabs.every((box) => boxOf(it).bottom > box.top));
}

// Only a script, on it or on the whole pager, may make it clickable.
const isUnmarkedTurner = (element) =>
  (element.matches("[class*=pagin] li:is(.next, .prev, .previous) > :only-child") ||
    ((listensForClicks(element) || element.matches("a")) &&
      (turnsPages(element) || says(element, MORE)))) &&
  !isControl(parentOf(element)) &&
  !drawnIn(element).some(isControl);

// The controls around a listing, and what tells those of its pager from the others.
function barOf(listing, near) {
  const isButton = (it) =>
    (isControl(it) || isUnmarkedTurner(it)) &&
    !it.matches("select, input:not([type=submit], [type=button], [type=image])");
  const around = near.ours(near.elements.filter(isButton));
  const rows = listing.lines.filter((it) => !it.isBanner);
  const frame = clipped(listing.root, boxOf(listing.root));
  const lowest = Math.min(frame.bottom, rows.at(-1)?.box.bottom);
  const isUnder = (it) => boxOf(it).top >= lowest - 1 && boxOf(it).top < frame.bottom + BAR_REACH;
  const numbers = pageNumbers(near);
  const stated = statementsAbout(near, around.filter(isUnder));
  const toLast = around.find((it) => says(it, LAST));
  const signs = [numbers.pages[0]?.element, stated.range?.element, stated.place?.element, toLast]
    .filter(Boolean)
    .map(boxOf);
  const marksAround = (it) =>
    ancestorsOf(it)
      .slice(0, 3)
      .map((box) => labelOf(box) + attribute(box, "class") + attribute(box, "id").match(PAGER_ID));
  const isInPager = (it) =>
    signs.some((box) => overlapDown(box, boxOf(it)) > 0) ||
    /pag(e|in)/i.test(marksAround(it).join());
  return {
    ...numbers,
    ...stated,
    controls: signs.length ? around : belowTabs(around, near, frame),
    rowCount: rows.length,
    looksFull: rows.length >= 5 && (rows.length % 5 === 0 || rows.length % 4 === 0),
    isUnder,
    isOver: (it) => boxOf(it).top < frame.top && overlapAcross(boxOf(it), frame) > 0,
    isInPager,
  };
}

// The controls that turn a page, whether or not they are switched on.
function turnersIn(bar) {
  const { controls, pages, current, range, place, first, last, total, isUnder, isInPager } = bar;
  const arrow = (glyphs, words, isPlaced = isInPager) =>
    controls.find((it) => isPlaced(it) && pointsTo(it, glyphs, words));
  // Nothing but its place says that such an arrow is a pager's, so the page must look full.
  const endsFullPage = (it) => bar.looksFull && isUnder(it) && !(it.form && it.type === "submit");
  const looseArrow = arrow(/^([›>→⟩❯▶►»]|>>)$/, ARROW_ON, endsFullPage);
  const numbered = (number) => pages.find((it) => it.number === number)?.control;
  const isEllipsis = (it) => /^(…|\.\.\.)$/.test(textOf(it)) && isInPager(it);
  const isAfterPages = (it) => pages.length && boxOf(it).left > pages.at(-1).box.left;
  // A lone "Next" that sends a form is more likely a wizard's, and must not be tried.
  const sendsForm = (it) =>
    it.type === "submit" && it.form?.method === "post" && !isInPager(it) && !isBareArrow(it);
  const nexts = controls.filter((it) => it.matches("[rel~=next]") || says(it, NEXT));
  const named = nexts.find(isInPager) ?? nexts[0];
  const [from, to, end] = place ? [place.numbers[0], ...place.numbers] : [first, last, total];
  const nameless =
    place || range ? namelessArrows(controls, place ?? range, from === 1, to === end) : {};
  const formArrow = (glyphs) => range && controls.find((it) => it.form && isBareArrow(it, glyphs));
  const on = [
    named && !sendsForm(named) && (!current || isInPager(named) || isUnder(named)) && named,
    current && numbered(current.number + 1),
    arrow(/^[›>→⟩❯▶►]$/, /next|right|forward/i),
    arrow(/^(»|>>)$/, /^$/),
    controls.find((it) => isEllipsis(it) && isAfterPages(it) && current === pages.at(-1)),
    nameless.on,
    formArrow(/^[›>→]$/),
    nextByAddress(controls, bar.rowCount),
    looseArrow,
  ].find(Boolean);
  const namedBacks = controls.filter(
    (it) => it.matches("[rel~=prev]") || (says(it, BACK) && !sendsForm(it)),
  );
  const backs = [
    current?.number > 1 && numbered(1),
    ...namedBacks,
    !namedBacks.some(isInPager) &&
      arrow(
        /^[‹<←⟨❮◀◄]$/,
        /prev|left|back(?!drop|ground)/i,
        on && on === looseArrow ? isUnder : isInPager,
      ),
    current && numbered(current.number - 1),
    nameless.back,
    formArrow(/^[‹<←]$/),
  ];
  return { on, backs, isDoubtful: Boolean(named && sendsForm(named) && isUsable(named)) };
}

function loadsMore(control, { lines, root }) {
  return (
    says(control, MORE) &&
    !says(control, NOT_ROWS) &&
    boxOf(control).top >= (lines[0]?.box.bottom ?? 0) &&
    !isBeside(boxOf(control), boxOf(root)) &&
    isUsable(control) &&
    !control.matches("[aria-haspopup], [aria-expanded]") &&
    !closest(control, "aside, body > footer")
  );
}

// `others` are the page's other listings.
export function pagerOf(listing, others) {
  const near = surroundings(listing, others);
  const bar = barOf(listing, near);
  const { controls, pages, current, place, first, last, total } = bar;
  const { on, backs, isDoubtful } = turnersIn(bar);
  const list = pageList(near);
  const more = controls.find((it) => loadsMore(it, listing));
  const back = backs.find((it) => it && isUsable(it));
  const next = on && isUsable(on) ? on : more;
  const isRange = first <= last && last <= total;
  return {
    next: next ? describe(next) : null,
    back: back ? describe(back) : null,
    list: list ? describe(list) : null,
    adds_rows: Boolean(next) && next === more,
    is_doubtful: isDoubtful,
    untried: on ? "" : untriedIn(bar, near.elements),
    ...saysCutShort(near),
    first: isRange ? first : null,
    last: isRange ? last : null,
    total: isRange ? total : null,
    counts: statedCounts(near),
    page: current?.number ?? place?.numbers[0] ?? (list ? list.selectedIndex + 1 : null),
    pages: place?.numbers[1] ?? pages.at(-1)?.number ?? list?.options.length ?? null,
  };
}
