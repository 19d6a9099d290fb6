// Date fields: the parts that they are typed in, and the calendars that they open.

import { isSegmented, segmentsOf } from "./captions.js";
import { floatsAbove, inPopUps, isNew } from "./choices.js";
import { PARTS, TIME_PARTS } from "./date-formats.js";
import {
  attribute,
  childrenOf,
  classesOf,
  closest,
  DROP_DOWNS,
  FIELDS,
  isControl,
  isDisabled,
  isInside,
  isShown,
  isTyped,
  nameOf,
  parentOf,
  textOf,
  widgetOf,
} from "./elements.js";
import { describe } from "./facts.js";
import {
  ancestorsOf,
  boxOf,
  commonAncestor,
  drawnIn,
  hasOwnText,
  middleOf,
  numbersBelow,
  withPlaces,
} from "./layout.js";

const LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "pl"];

// For each of `names`, the box of a field in parts that is called so.
function partsCalled(names, segments) {
  const hints = (it) => [attribute(it, "aria-label"), attribute(it, "placeholder"), textOf(it)];
  const parts = Object.entries(names).map(([part, words]) => [
    part,
    segments.find((it) => hints(it).some((hint) => words.test(hint))),
  ]);
  return parts.filter(([, box]) => box);
}

function segmentsAround(field) {
  const group = isSegmented(field) ? field : closest(field, "[role=group]");
  return group && isSegmented(group) ? segmentsOf(group) : [];
}

const described = (parts) => Object.fromEntries(parts.map(([part, box]) => [part, describe(box)]));

// The boxes for the year, month and day of a date that is typed in parts.
export function dateParts(field) {
  const parts = partsCalled(PARTS, segmentsAround(field));
  return parts.length === Object.keys(PARTS).length ? described(parts) : null;
}

// Those for its time, as far as it has them.
export function timeParts(field) {
  const segments = segmentsAround(field);
  const ofDate = dateParts(field) ? partsCalled(PARTS, segments).map(([, box]) => box) : [];
  const others = segments.filter((it) => !ofDate.includes(it));
  return described(partsCalled(TIME_PARTS, others));
}

function calendarButtonIn(box, field) {
  const marksOf = (it) =>
    drawnIn(it).map((part) =>
      ["class", "name", "aria-label", "title"].map((name) => attribute(part, name)),
    );
  const buttons = drawnIn(box).filter(
    (it) => isShown(it) && isControl(it) && !isTyped(it) && !isInside(field, it),
  );
  return buttons.find(
    (it) => /calendar|date|picker/i.test(marksOf(it).join()) && !/clear/i.test(marksOf(it).join()),
  );
}

export function calendarButtonBeside(field) {
  const holdsNoOther = (it) => it.querySelectorAll(FIELDS).length === 1;
  const outer = ancestorsOf(widgetOf(field)).slice(0, 2).findLast(holdsNoOther);
  return calendarButtonIn(outer ?? parentOf(field), field);
}

// What a run opens the field's calendar with. A field that takes typing needs none beside it.
export function calendarButton(field) {
  const button = field.readOnly
    ? calendarButtonBeside(field)
    : calendarButtonIn(widgetOf(field), field);
  return button ? describe(button) : null;
}

// The days of a month, from the first: numbers that count up from 1 to at least 28.
export function daysIn(elements) {
  const numbers = elements.filter(
    (it) => hasOwnText(it) && /^\d\d?$/.test(textOf(it)) && isShown(it),
  );
  for (const [start, first] of withPlaces(numbers)) {
    if (Number(textOf(first)) !== 1) continue;
    const days = [first];
    // A week's number may stand between two days.
    for (let at = start + 1, skipped = 0; at < numbers.length && skipped < 2; at++) {
      const isWeek =
        numbers[at].className !== first.className &&
        Number(textOf(numbers[at + 1] ?? first)) === days.length + 1 &&
        days.length > 1;
      const isNext = Number(textOf(numbers[at])) === days.length + 1 && !isWeek;
      skipped = isNext ? 0 : skipped + 1;
      if (isNext) days.push(numbers[at]);
    }
    const columns = new Set(
      days.slice(9).map((it) => Math.round((boxOf(it).left + boxOf(it).right) / 20)),
    );
    if (days.length >= 28 && columns.size >= 7 && columns.size <= 14) return days;
  }
  return [];
}

function monthsIn(elements) {
  const days = daysIn(elements);
  return days.length ? [days, ...monthsIn(elements.slice(elements.indexOf(days.at(-1)) + 1))] : [];
}

// The twelve months in each language, long and short, in lower case.
function monthNames() {
  const languages = [document.documentElement.lang, ...LANGUAGES].filter((it) =>
    /^[a-z]{2}(-[A-Z]{2})?$/.test(it),
  );
  return languages.flatMap((language) =>
    [true, false].map((isLong) => {
      const month = isLong ? "long" : "short";
      const format = new Intl.DateTimeFormat(language, { month, timeZone: "UTC" });
      const nameAt = (index) =>
        format
          .format(Date.UTC(2001, index, 15))
          .toLowerCase()
          .replace(".", "");
      return numbersBelow(12).map(nameAt);
    }),
  );
}

function monthNamed(text) {
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  const names = monthNames();
  const named = words.flatMap((word) => names.map((it) => it.indexOf(word) + 1)).find(Boolean);
  const numbered =
    text.match(/\d{4} ?[年년./-] ?(\d\d?)(?!\d)/) ?? text.match(/(?<!\d)(\d\d?) ?[./-] ?\d{4}/);
  return named ?? Number(numbered?.[1]);
}

// The box around the days that also says which month they are.
function monthAround(days) {
  const top = boxOf(days[0]).top;
  const grid = commonAncestor(days);
  const isWeekday = (it) =>
    [...(parentOf(it)?.children ?? [])].length >= 7 || closest(it, "th:not([colspan])");
  for (const box of [grid, ...ancestorsOf(grid).slice(0, 8)]) {
    const inner = drawnIn(box).filter(isShown);
    const texts = inner
      .filter((it) => !isWeekday(it) && !it.matches("option"))
      .flatMap((it) => childrenOf(it).filter((node) => node.nodeType === Node.TEXT_NODE));
    const fields = inner.filter((it) => it.matches("select, input"));
    const above = [...texts, ...fields].filter(
      (it) => boxOf(it).height && boxOf(it).bottom <= top + 2,
    );
    const textIn = (it) => it.data ?? it.selectedOptions?.[0]?.label ?? it.value;
    // The heading nearest to the days comes first: one further up may show the chosen date.
    const text = above
      .sort((a, b) => Math.round((boxOf(b).top - boxOf(a).top) / 16))
      .map(textIn)
      .join(" ");
    const [year, month] = [
      Number(text.match(/(?<!\d)((1[89]|2[01])\d\d|9999)(?!\d)/)?.[0]),
      monthNamed(text),
    ];
    if (year && month) return { box, year, month, top };
  }
  return null;
}

function arrowsOf({ box, top }) {
  const marksOf = (it) =>
    `${nameOf(it)} ${attribute(it, "title")} ${drawnIn(it).map((part) => `${classesOf(part)} ${attribute(part, "name")}`)}`;
  const outer = floatsAbove(box) ?? box;
  const controls = drawnIn(boxOf(outer).width < 900 ? outer : box).filter(
    (it) =>
      isShown(it) &&
      (isControl(it) || it.matches("a, [title]")) &&
      boxOf(it).top < top &&
      !it.matches("select, input, [role=gridcell]"),
  );
  const ways = {
    back: /prev|back|left|zurück|précédent|[‹«<←]/i,
    on: /next|forward|right|weiter|suivant|[›»>→]/i,
  };
  // One picture may serve both ways, turned round.
  const wayMarksOf = (it) => {
    const name = `${nameOf(it)} ${attribute(it, "title")}`;
    const isOneWay = (marks) => Object.values(ways).filter((way) => way.test(marks)).length === 1;
    return [name, `${name} ${classesOf(it)}`].find(isOneWay) ?? marksOf(it);
  };
  const isYear = (it) => /year|super|double|d-arrow|jahr|année|[«»]/i.test(marksOf(it));
  const bare = controls.filter((it) => !/[\p{L}\p{N}]/u.test(textOf(it)));
  const byPlace = [...bare].sort((a, b) => boxOf(a).left - boxOf(b).left);
  const arrows = {};
  for (const [way, words] of Object.entries(ways)) {
    // The last month's days are marked "prev" too.
    const all = controls.filter((it) => words.test(wayMarksOf(it)) && !/\d\d/.test(textOf(it)));
    // A second month may have arrows of its own.
    const own = all.some((it) => isInside(it, box)) ? all.filter((it) => isInside(it, box)) : all;
    // Of two that look alike, the one for the month stands nearer to the middle.
    own.sort((a, b) => (boxOf(a).left - boxOf(b).left) * (way === "back" ? -1 : 1));
    const guess = byPlace.length > 1 ? byPlace.at(way === "back" ? 0 : -1) : null;
    const month = own.find((it) => !isYear(it)) ?? own[0] ?? guess;
    const year = own.find((it) => isYear(it) && it !== month);
    const usable = (it) => (it && !isDisabled(it) ? describe(it) : null);
    arrows[way] = { month: usable(month), year: usable(year) };
  }
  return arrows;
}

const scrollerOf = (element) =>
  ancestorsOf(element).find(
    (it) =>
      isNew(it) &&
      it.scrollHeight > it.clientHeight * 2 &&
      /auto|scroll/.test(getComputedStyle(it).overflowY),
  );

// The days of the month that shows. Of months that scroll past, that is the one in the middle.
function daysShown(elements) {
  const months = monthsIn(elements);
  const pane = months.length > 1 && scrollerOf(months[0][0]);
  if (!pane) return months[0] ?? [];
  const distance = (days) => Math.abs(middleOf(boxOf(days[14])) - middleOf(boxOf(pane)));
  return months.sort((a, b) => distance(a) - distance(b))[0];
}

let openBox = null;

// Turns a calendar that has no arrows by about so many months. False if it does not scroll.
export function scrollCalendar(months) {
  const pane = openBox && scrollerOf(openBox);
  pane?.scrollBy({ top: months * boxOf(openBox).height, behavior: "instant" });
  return Boolean(pane);
}

// The open calendar's drop-down for "year" or "month", and its option for that number.
export function calendarList(part, number) {
  const lists = openBox ? drawnIn(openBox).filter((it) => it.matches(`select, ${DROP_DOWNS}`)) : [];
  for (const list of lists.filter(isShown)) {
    const shown = (list.selectedOptions?.[0]?.label ?? textOf(list)).trim().toLowerCase();
    const option =
      part === "year"
        ? /^\d{4}$/.test(shown) && String(number)
        : monthNames().find((names) => names.includes(shown))?.[number - 1];
    if (option) return { list: describe(list), option };
  }
  return null;
}

// The open calendar's box in which a year is typed.
export function calendarYearBox() {
  const isForYear = (it) => it.matches("input") && isShown(it) && /^\d{4}$/.test(it.value);
  const box = openBox && drawnIn(openBox).find(isForYear);
  return box ? describe(box) : null;
}

// At the edge of a calendar that scrolls, its heading or its buttons may lie over a day.
export function centreDay(number) {
  const pane = openBox && scrollerOf(openBox);
  const day = pane && daysIn(drawnIn(openBox))[number - 1];
  if (!day) return;
  pane.scrollBy({ top: middleOf(boxOf(day)) - middleOf(boxOf(pane)), behavior: "instant" });
}

const confirms = (it) =>
  isShown(it) && isControl(it) && /^(ok|apply|done|confirm|set)$/i.test(nameOf(it));

export function confirmButton() {
  const button = inPopUps().find((it) => confirms(it) && !isDisabled(it));
  return button ? describe(button) : null;
}

export const showsCalendar = () => Boolean(calendar(1));

// The calendar that has opened, with the month that it shows and what leads to `day` in it.
export function calendar(day) {
  const isOpened = (it) => isNew(it) || (openBox?.isConnected && isInside(it, openBox));
  const days = daysShown(drawnIn(document.body).filter(isOpened));
  const shown = days.length ? monthAround(days) : null;
  openBox = shown?.box ?? null;
  if (!shown) return null;
  const cell = days[day - 1];
  const isOff = (it) => isDisabled(it) || /(^|[\s_-])(disabled|unselectable)/.test(classesOf(it));
  const confirm = drawnIn(floatsAbove(shown.box) ?? shown.box).find(confirms);
  return {
    year: shown.year,
    month: shown.month,
    day: cell ? { ...describe(cell), disabled: [cell, parentOf(cell)].some(isOff) } : null,
    slides: commonAncestor(days).getAnimations().length > 0,
    confirm: confirm ? describe(confirm) : null,
    ...arrowsOf(shown),
  };
}

// The date that a click on this element chooses: empty elsewhere in the calendar, null outside it.
export function dayAt(element) {
  const isHit = (it) =>
    isInside(element, it) || (isInside(it, element) && textOf(element) === textOf(it));
  const months = monthsIn(drawnIn(document.body).filter(isNew));
  const days = months.find((month) => month.some(isHit)) ?? months[0] ?? [];
  const shown = days.length ? monthAround(days) : null;
  if (!shown || !isInside(element, floatsAbove(shown.box) ?? shown.box)) return null;
  const day = days.findIndex(isHit) + 1;
  return day ? [shown.year, shown.month, day].map((n) => `${n}`.padStart(2, "0")).join("-") : "";
}
