// The pages that a pager offers by number: as links, in a drop-down, or only in links' addresses.

import { attribute, closest, isControl, isDisabled, nameOf, parentOf, textOf } from "./elements.js";
import { ancestorsOf, boxOf, hasOwnText, inLines, isElement } from "./layout.js";
import { listensForClicks } from "./listeners.js";
import { seenTextOf } from "./seen-text.js";

const NUMBER = /^[[(]?(?:(?:page|seite|página|pagina) )?\d{1,6}[\])]?,?$/i;
const SPAN = /^\[?(\d{1,6}) ?[-–] ?(\d{1,6})\]?$/;
const PAGE_KEY = /^(p|pg|seite|(\w+[-_.])?(current)?page[-_]?(no|nr|num|number|index)?)$/i;
const CURSOR_KEY = /^(\w+[-_.])?(after|cursor|marker|continuation|(page|next)[-_]?token)$/i;
const PAGE_IN_PATH = /\/(?:page|seite)[-/]?(\d+)\/?$/i;
const OFFSET_KEY = /^(\w+[-_.])?(offset|start|skip)$/i;

export const numberIn = (text) => Number(text.replace(/\D/g, ""));

export function isUsable(control) {
  const isMarkedOff = (it) =>
    it.hasAttribute("disabled") ||
    /disabled(?!-interactive)/i.test(attribute(it, "class").replace(/\S+:\S+/g, ""));
  return (
    !isDisabled(control) &&
    ![control, parentOf(control)].some(isMarkedOff) &&
    getComputedStyle(control).pointerEvents !== "none"
  );
}

export const controlAround = (element) =>
  [element, ...ancestorsOf(element).slice(0, 4)].find(
    (it) => (isControl(it) || listensForClicks(it)) && textOf(it) === textOf(element),
  );

// The open page's number may be plain text between the links to its neighbours.
function bareNumbersBeside(element) {
  const link = controlAround(element);
  const isNumber = (node, step) =>
    node?.nodeType === Node.TEXT_NODE &&
    Number(node.data.trim().match(/^\D{0,12}(\d{1,6})\D{0,4}$/)?.[1]) ===
      numberIn(textOf(element)) + step;
  const neighbours = [
    [link?.previousSibling, -1],
    [link?.nextSibling, 1],
  ];
  return neighbours.filter(([node, step]) => isNumber(node, step)).map(([node]) => node);
}

// It may also be in a box, for typing another.
const isInput = (node) => node.localName === "input" && ["text", "number"].includes(node.type);

// Such as the number of rows on a page.
const isInDropDown = (element) =>
  ancestorsOf(element)
    .slice(0, 2)
    .some((it) => textOf(it).length < 5 && it.querySelector("[aria-haspopup=listbox]"));

function shownBy(node) {
  if (isInput(node)) return node.value;
  return isElement(node) ? seenTextOf(node) : textOf(node);
}

// The page numbers, as `{ number, element, control }`, and the one that is open.
export function pageNumbers({ elements, ours }) {
  const marked = elements
    .filter((it) => hasOwnText(it) && it.textContent.length < 200 && /\d/.test(it.textContent))
    .filter((it) => NUMBER.test(seenTextOf(it)))
    .filter((it) => !closest(it, "[role=listbox], [role=combobox], [role=tab], [role=gridcell]"));
  const typed = elements.filter((it) => isInput(it) && /^\d{1,6}$/.test(it.value));
  const bare = new Set(marked.flatMap(bareNumbersBeside));
  const spans = spansAmong(elements);
  const shown = [...marked, ...bare, ...typed].filter((it) => !isInDropDown(it));
  const numbers = ours([...shown, ...spans.keys()]).map((element) => ({
    element,
    number: spans.get(element) ?? numberIn(shownBy(element)),
    control: isElement(element) && !isInput(element) ? controlAround(element) : undefined,
    box: boxOf(element),
  }));
  const runs = [];
  for (const line of inLines(numbers, (it) => it.box)) {
    runs.push([]);
    for (const entry of line) {
      const last = runs.at(-1).at(-1);
      const isApart =
        last && entry.box.left - last.box.right > (entry.number === last.number + 1 ? 80 : 160);
      if (last && (entry.number <= last.number || isApart)) runs.push([]);
      runs.at(-1).push(entry);
    }
  }
  const counts = (run) =>
    run.some((it, x) => run[x + 1]?.number === it.number + 1) && run.some((it) => it.control);
  const rank = (run) => Math.min(...run.map((it) => numbers.indexOf(it)));
  const [pages = []] = runs.filter(counts).sort((a, b) => rank(a) - rank(b));
  return { pages, current: currentAmong(pages) };
}

function currentAmong(pages) {
  const bare = pages.find(({ element }) => !isElement(element) || isInput(element));
  if (bare) return bare;
  const wrappers = ({ element }) =>
    [element, ...ancestorsOf(element).slice(0, 3)].filter((it) => textOf(it) === textOf(element));
  const marked =
    "[aria-current]:not([aria-current=false]), [aria-selected=true], [aria-pressed=true]";
  const lookOf = (page) =>
    wrappers(page)
      .map((it) => getComputedStyle(it))
      .map((style) => [style.color, style.backgroundColor, style.fontWeight].join())
      .join();
  const tests = [
    (page) => wrappers(page).some((it) => it.matches(marked)),
    (page) => !page.control || !isUsable(page.control),
    (page) => wrappers(page).some((it) => /active|current|selected/i.test(attribute(it, "class"))),
    (page) => pages.filter((other) => lookOf(other) === lookOf(page)).length === 1,
  ];
  return tests.map((test) => pages.filter(test)).find((found) => found.length === 1)?.[0];
}

export function pageList({ elements, ours, rows }) {
  const counts = (select) =>
    select.options.length > 1 &&
    [...select.options].every((it, x) => Number(it.label.match(/^\D*(\d+)/)?.[1]) === x + 1) &&
    /page|seite|página|pagina/i.test(
      `${nameOf(select)} ${select.name} ${select.options[0].label} ${textOf(parentOf(select)).slice(0, 60)}`,
    );
  const offersSpans = ({ options, selectedIndex }) => {
    const ends = [...options].map((it) => it.label.match(/^(\d+) ?[-–] ?(\d+)/)?.map(Number));
    const follows = (span, x) => span?.[1] === (x ? ends[x - 1]?.[2] + 1 : 1);
    return (
      ends.length > 1 &&
      ends.every(follows) &&
      ends[selectedIndex][2] - ends[selectedIndex][1] + 1 === rows.size
    );
  };
  const isPageList = (it) => it.localName === "select" && (counts(it) || offersSpans(it));
  return ours(elements.filter(isPageList))[0];
}

// Links like "1-10" and "11-20", each with the number of the page that it stands for.
function spansAmong(elements) {
  const spans = elements
    .filter((it) => hasOwnText(it) && it.textContent.length < 40 && SPAN.test(textOf(it)))
    .map((element) => ({ element, ends: textOf(element).match(SPAN).slice(1).map(Number) }));
  const size = Math.max(...spans.map(({ ends }) => ends[1] - ends[0] + 1));
  const numbered = spans.map(({ element, ends }) => ({ element, at: (ends[0] - 1) / size + 1 }));
  return new Map(numbered.filter((it) => Number.isInteger(it.at)).map((it) => [it.element, it.at]));
}

function isNextInPath(here, there) {
  const [now, then] = [here, there].map((it) => Number(it.pathname.match(PAGE_IN_PATH)?.[1] ?? 1));
  const [list, other] = [here, there].map((it) =>
    it.pathname.replace(PAGE_IN_PATH, "").replace(/\/$/, ""),
  );
  return then === now + 1 && list === other && here.search === there.search;
}

// A link to the rows after a mark. It may as well be a filter's, like "After 1 May".
export function hasCursor(link) {
  if (!(link instanceof HTMLAnchorElement) || link.pathname !== location.pathname) return false;
  const here = new URLSearchParams(location.search);
  const isNewMark = ([key, value]) => CURSOR_KEY.test(key) && value && value !== here.get(key);
  return [...new URLSearchParams(link.search)].some(isNewMark);
}

// The link whose address differs from this page's only in asking for the rows that follow.
export function nextByAddress(controls, rowCount) {
  const here = new URL(location.href);
  const stepOf = (link) => {
    const there = new URL(link.href);
    if (isNextInPath(here, there)) return 1;
    const changed = [...there.searchParams].filter(
      ([key, value]) => value !== here.searchParams.get(key),
    );
    const [key, value] = changed.find(([key]) => PAGE_KEY.test(key) || OFFSET_KEY.test(key)) ?? [];
    const keepsRest = [...here.searchParams].every(
      ([other, given]) => other === key || !given || there.searchParams.get(other) === given,
    );
    if (!key || !keepsRest || /per.?page/i.test(key) || there.pathname !== here.pathname) return 0;
    if (changed.length > 1 && /\p{L}/u.test(textOf(link).replace(/page|next.*/gi, ""))) return 0;
    const now = here.searchParams.get(key);
    if (OFFSET_KEY.test(key)) return Number(value) - Number(now) === rowCount ? 1 : 0;
    if (now !== null) return Number(value) - Number(now) === 1 ? 1 : 0;
    // Pages may count from 0 or from 1, so the lowest that is not called the first comes next.
    return ["1", "2"].includes(value) && numberIn(textOf(link)) !== 1 ? Number(value) : 0;
  };
  const links = controls.filter(
    (it) => it instanceof HTMLAnchorElement && it.origin === here.origin,
  );
  return links
    .filter((it) => !closest(it, "th") && stepOf(it))
    .sort((a, b) => stepOf(a) - stepOf(b))[0];
}
