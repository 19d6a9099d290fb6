// Widgets that hold nothing: what they show instead, and the button that makes them so.

import { isPale } from "./colours.js";
import { periodFrom } from "./date-boxes.js";
import {
  attribute,
  isClickable,
  isDisabled,
  isInside,
  isShown,
  nameOf,
  parentOf,
  textOf,
  widgetOf,
} from "./elements.js";
import { describe } from "./facts.js";
import { ancestorsOf, boxOf, commonAncestor, drawnIn, hasOwnText } from "./layout.js";
import { CROSS, crossOf, tagsIn } from "./tags.js";
import { fold } from "./words.js";

const REQUEST =
  /^[-–—\s]*(please |bitte )?(?:select|choose|pick|(?:aus)?wählen|choisir|sélectionner|seleccionar)\b ?(.*?)(…|\.{3}|\s*[-–—]+)?$/i;
const ANY_ONE = /^(|one|(an?|your) \p{Ll}.*)$/u;
const DATE_PATTERN = /^(dd|mm|yyyy)([./-](dd|mm|yyyy)){2}( [hm:–-]{5}( aa)?)?$/i;
const CLEARING = /(^|[^a-z])(clear|deselect|close.icon)(?!able|fix)/i;

// "Select Medical" may be a customer, but "Select a customer" and "Select customer" are none.
function asksForValue(text, caption) {
  const [request, please, rest, dots] = text.match(REQUEST) ?? [];
  if (!request) return DATE_PATTERN.test(text);
  return Boolean(please || dots) || ANY_ONE.test(rest) || fold(rest) === fold(caption);
}

// Whether a text that was read at or beside the element is only its widget's prompt.
export function isPrompt(text, element, caption) {
  if (!asksForValue(text, caption)) return false;
  const isOfWidget = (it) =>
    (isClickable(it) || isPale(getComputedStyle(it).color)) && !it.matches("a[href]");
  const showsIt = (it) => hasOwnText(it) && textOf(it) === text && isOfWidget(it);
  const box = ancestorsOf(element).slice(0, 3).at(-1) ?? element;
  return DATE_PATTERN.test(text) || drawnIn(box).some(showsIt);
}

// The cross that takes a widget's value away. It may stand just outside the widget's frame.
export function clearButtonOf(field) {
  const period = periodFrom(field);
  const widget = period ? commonAncestor(period) : widgetOf(field);
  const outer = parentOf(widget);
  const marks = (it) => `${nameOf(it)} ${attribute(it, "class").replace(/[A-Z]/g, "-$&")}`;
  const clears = (it) =>
    isShown(it) &&
    boxOf(it).width < 60 &&
    !isDisabled(it) &&
    !isInside(field, it) &&
    (CLEARING.test(marks(it)) || (CROSS.test(textOf(it)) && textOf(it).length === 1));
  const isAlone = outer && boxOf(outer).height < boxOf(widget).height + 8;
  const fits = isAlone && boxOf(outer).width < boxOf(widget).width + 60;
  const button = tagsIn(field).map(crossOf)[0] ?? drawnIn(fits ? outer : widget).find(clears);
  return button ? describe(button) : null;
}
