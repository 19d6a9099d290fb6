// A drop-down may offer a tree, and keep what it holds as tags.

import { offeredBy } from "./choices.js";
import { attribute, closest, isClear, isInside, isShown, textOf, widgetOf } from "./elements.js";
import { describe } from "./facts.js";
import { ancestorsOf, boxOf, drawnIn, hasOwnText, overlapDown } from "./layout.js";
import { likeness, PARTLY } from "./words.js";

const UNFOLDS = /switcher|expand|toggler|tree.*icon/i;
const tried = new WeakSet();

const wordsOf = (option) => drawnIn(option).find((it) => hasOwnText(it) && isShown(it)) ?? option;

// The arrow before an option's words.
function arrowOf(option) {
  const words = wordsOf(option);
  const line = ancestorsOf(words).findLast((it) => textOf(it) === textOf(words)) ?? words;
  const isArrow = (it) =>
    UNFOLDS.test(`${attribute(it, "class")} ${attribute(it, "aria-label")}`) &&
    !textOf(it) &&
    Boolean(it.querySelector("svg, i") ?? it.matches("i")) &&
    isShown(it) &&
    isClear(it) &&
    boxOf(it).right <= boxOf(words).left + 4 &&
    overlapDown(boxOf(it), boxOf(words)) > 0;
  return drawnIn(line).find(isArrow);
}

// The arrow of the first branch that is still folded, or null.
export function foldedBranch(field) {
  const options = offeredBy(field);
  const isFolded = (option, at) => {
    const next = options[at + 1];
    const hasTwigs = next && boxOf(wordsOf(next)).left > boxOf(wordsOf(option)).left + 4;
    return !hasTwigs && closest(option, "[role=treeitem]")?.ariaExpanded !== "true";
  };
  const arrow = options
    .filter(isFolded)
    .map(arrowOf)
    .find((it) => it && !tried.has(it));
  if (arrow) tried.add(arrow);
  return arrow ? describe(arrow) : null;
}

// Whether the widget shows this option as a tag: in a small box, with a cross of its own.
export function holdsTag(field, option) {
  const widget = widgetOf(field);
  const isTag = (it) =>
    getComputedStyle(it).backgroundColor !== "rgba(0, 0, 0, 0)" &&
    it !== widget &&
    !isInside(field, it) &&
    boxOf(it).width < boxOf(widget).width - 40 &&
    likeness(textOf(it).replace(/[×✕]/, "").trim(), option) > PARTLY &&
    (Boolean(it.querySelector("svg, i, button, a")) || /[×✕]/.test(textOf(it))) &&
    !closest(it, "[role=option]");
  return drawnIn(widget).some((it) => isShown(it) && isTag(it));
}
