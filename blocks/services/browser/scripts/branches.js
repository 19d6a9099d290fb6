// A drop-down may offer a tree, whose branches are folded.

import { offeredBy } from "./choices.js";
import { attribute, closest, isClear, isShown, textOf } from "./elements.js";
import { describe } from "./facts.js";
import { ancestorsOf, boxOf, drawnIn, hasOwnText, overlapDown } from "./layout.js";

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
