// Where the element that has a target's words stands for another, which a person would use.

import { dropDownBefore } from "./captions.js";
import {
  closest,
  FIELDS,
  isClickable,
  isInside,
  labelsOf,
  nameOf,
  parentOf,
  textOf,
} from "./elements.js";
import { textBeside } from "./nearby-text.js";
import { buttonBeside } from "./other-names.js";
import { NEARLY } from "./words.js";

const KEEPERS = "select, input[tabindex='-1']:not([type])";
const LIVE_LINKS = "a[href]:not([aria-disabled=true])";

// One caption may serve a drop-down and the text field after it, as a prefix and a number.
export function orItsDropDown(match) {
  const element = dropDownBefore(match.element);
  const caption = nameOf(match.element) || textBeside(match.element);
  return element ? { ...match, element, caption } : match;
}

// A script may have put a text field away, and drawn a drop-down or a field for tags in its place.
export function orItsWidget(match) {
  const field = match.element;
  const isPutAway = field.matches("input[type=text][aria-hidden=true][tabindex='-1']");
  const element = isPutAway && field.nextElementSibling?.querySelector("[role=combobox]");
  return element ? { ...match, element, caption: nameOf(field) } : match;
}

export function orItsButton(match) {
  // A list that could be sorted by dragging marks its links' insides as switched off.
  const link = match.element.matches("[aria-disabled=true]") && closest(match.element, LIVE_LINKS);
  const element = link || (!isClickable(match.element) && buttonBeside(match.element));
  return element ? { ...match, element, caption: textOf(match.element) } : match;
}

// A widget keeps a hidden field for its form. That stands for it only if nothing else does.
export function isBehindWidget(element, purpose, matches) {
  if (element.ariaHidden !== "true" || !element.matches(purpose === "read" ? FIELDS : KEEPERS))
    return false;
  const box = parentOf(parentOf(element)) ?? element;
  const isItsWidget = (it) =>
    it.element !== element && it.grade >= NEARLY && isInside(it.element, box);
  return purpose !== "select" || !labelsOf(element).length || matches.some(isItsWidget);
}
