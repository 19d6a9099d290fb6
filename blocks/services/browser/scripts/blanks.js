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
import { crossOf, tagsIn } from "./tags.js";
import { fold } from "./words.js";

const REQUEST =
  /^[-–—\s]*(please |bitte )?(?:select|choose|pick|(?:aus)?wählen|choisir|sélectionner|seleccionar)\b ?(.*?)(…|\.{3}|\s*[-–—]+)?$/i;
const ANY_ONE = /^(|one|(an?|your) \p{Ll}.*)$/u;
const DATE_PATTERN = /^(dd|mm|yyyy)([./-](dd|mm|yyyy)){2}( [hm:–-]{5}( aa)?)?$/i;
const CLEARING = /(^|[^a-z])(clear|deselect)(?!able|fix)/i;

// "Select Medical" may be a customer, but "Select a customer" and "Select customer" are none.
function asksForValue(text, caption) {
  const [request, please, rest, dots] = text.match(REQUEST) ?? [];
  if (!request) return DATE_PATTERN.test(text);
  return Boolean(please || dots) || ANY_ONE.test(rest) || fold(rest) === fold(caption);
}

// Whether a text that was read at or beside the element is only its widget's prompt.
export function isPrompt(text, element, caption) {
  if (!asksForValue(text, caption)) return false;
  const list = element.matches("[aria-haspopup], [role=combobox]") ? widgetOf(element) : null;
  const isOfWidget = (it) =>
    (isInside(it, list) || isClickable(it) || isPale(getComputedStyle(it).color)) &&
    !it.matches("a[href]");
  const showsIt = (it) => hasOwnText(it) && textOf(it) === text && isOfWidget(it);
  const box = ancestorsOf(element).slice(0, 3).at(-1) ?? element;
  return DATE_PATTERN.test(text) || drawnIn(box).some(showsIt);
}

// The cross that takes a widget's value away, or its first tag. Just outside the widget's frame,
// it must be called so: a bare cross there may remove a whole line of the form.
export function clearButtonOf(field) {
  const period = periodFrom(field);
  const widget = period ? commonAncestor(period) : widgetOf(field);
  const marksOf = (it) => `${nameOf(it)} ${attribute(it, "class").replace(/[A-Z]/g, "-$&")}`;
  const isCross = (it) => /^[×✕]$/.test(textOf(it)) || /close.icon/i.test(marksOf(it));
  const { borderBottomStyle, boxShadow } = getComputedStyle(widget);
  const isFramed = borderBottomStyle !== "none" || boxShadow !== "none";
  const clears = (it) =>
    isShown(it) &&
    boxOf(it).width < 60 &&
    !isDisabled(it) &&
    !isInside(field, it) &&
    (CLEARING.test(marksOf(it)) || (isFramed && isInside(it, widget) && isCross(it)));
  const [own, outer] = [widget, parentOf(widget)].map(boxOf);
  const isSnug = outer.height < own.height + 8 && outer.width < own.width + 60;
  const button =
    tagsIn(field).map(crossOf)[0] ?? drawnIn(isSnug ? parentOf(widget) : widget).find(clears);
  return button ? describe(button) : null;
}
