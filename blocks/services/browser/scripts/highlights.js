// The word that was searched for, which a page marks inside a longer text.

import { attribute, BUTTONS, childrenOf, parentOf, tidy } from "./elements.js";
import { isElement, isText } from "./layout.js";

const HIGHLIGHT = /highlight|hilite|(match|\bhit)(\s|$)/i;
const SEARCH_FIELDS = "input:is([type=search], [type=text], :not([type]))";

export const isInline = (it) => getComputedStyle(it).display === "inline" && !it.matches("br");

export function wasSearchedFor(words) {
  const text = tidy(words).toLowerCase();
  const fields = [...document.querySelectorAll(SEARCH_FIELDS)].slice(0, 20);
  return Boolean(text) && fields.some((it) => tidy(it.value).toLowerCase() === text);
}

// A badge is painted too, but has room around its text.
export function isHighlight(element) {
  if (element.children.length || !isInline(element) || element.matches(BUTTONS)) return false;
  if (element.matches("mark") || HIGHLIGHT.test(attribute(element, "class"))) return true;
  if (element.matches("b, strong, em, u") && wasSearchedFor(element.textContent)) return true;
  const { backgroundColor, paddingLeft, marginLeft, marginRight } = getComputedStyle(element);
  const isSnug = [paddingLeft, marginLeft, marginRight].every((it) => it === "0px");
  return isSnug && backgroundColor !== "rgba(0, 0, 0, 0)";
}

// The children, where each run of text and highlighted words is one string.
export function runsIn(element) {
  const runs = [];
  for (const node of childrenOf(element)) {
    if (!isText(node) && !isElement(node)) continue;
    if (!isText(node) && !isHighlight(node)) runs.push(node);
    else if (typeof runs.at(-1) === "string") runs[runs.length - 1] += node.textContent;
    else runs.push(node.textContent);
  }
  return runs;
}

export const looseTextsIn = (element) =>
  runsIn(element)
    .filter((run) => typeof run === "string")
    .map(tidy);

// "Hazel" that is marked in "Hazel Inc" is not a name of its own.
export function orItsText(element) {
  const outer = isHighlight(element) && parentOf(element);
  return outer && !looseTextsIn(outer).includes(tidy(element.textContent)) ? outer : element;
}
