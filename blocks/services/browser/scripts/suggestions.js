// Text fields that suggest records, and keep the one that is picked in a hidden field.

import { attribute, closest, isInside, parentOf, textOf } from "./elements.js";
import { elementNumbered } from "./facts.js";
import { ancestorsOf } from "./layout.js";

// Whether an element may be one of the suggestions that a field offers while it has the focus.
export function isSuggestionFor(element, fieldNumber) {
  const field = elementNumbered(fieldNumber);
  if (!field || closest(element, "[role=option], [role=listbox], [role=menu]")) return true;
  for (let node = element; node && !isInside(field, node); node = parentOf(node)) {
    if (["absolute", "fixed"].includes(getComputedStyle(node).position)) return true;
  }
  return Boolean(field.value) && textOf(element).toLowerCase().includes(field.value.toLowerCase());
}

// The box for searching or for a new tag, in a widget that stands in for a list.
const searchesList = (field) =>
  !field.name &&
  ancestorsOf(field)
    .slice(0, 6)
    .some((box) => box.previousElementSibling?.matches("[multiple][aria-hidden=true]"));

// Whether a field has a text, and the hidden one that goes with it has nothing yet.
export function lacksItsRecord(field) {
  if (field.value && searchesList(field)) return true;
  if (!field.matches("input:is([type=text], [type=search], :not([type]))") || !field.value)
    return false;
  const beside = [field, closest(field, "label")].flatMap((it) =>
    it ? [it.previousElementSibling, it.nextElementSibling] : [],
  );
  const own = attribute(field, "name");
  const goesWithIt = (hidden) => !own || own.includes(hidden.name) || hidden.name.includes(own);
  return beside.some((it) => it?.matches("[type=hidden][name]") && !it.value && goesWithIt(it));
}
