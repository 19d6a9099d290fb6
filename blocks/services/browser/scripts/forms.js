// What a form's fields show, and what would send it.

import { drawnCode } from "./code-editors.js";
import { dateIn } from "./date-boxes.js";
import {
  attribute,
  everything,
  FIELDS,
  isDisabled,
  isField,
  isInside,
  isShown,
  nameOf,
  parentOf,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { textBeside } from "./nearby-text.js";

export const fieldName = (field) =>
  (nameOf(field) || textBeside(field) || attribute(field, "placeholder")).replace(/[\s:*]+$/, "");
export const shownFields = (box) => everything(box).filter((it) => isField(it) && isShown(it));

// Whether a click on this sends its form.
export const submitsForm = (element) =>
  Boolean(element.form) && ["submit", "image"].includes(element.type);

// What a field shows. A widget may show its value in a box around its input.
export function shownValue(field) {
  const own =
    drawnCode(field) ?? (field.matches(FIELDS) ? field.value : dateIn(field) || textOf(field));
  // What a field has taken may stand beside it as a list of its own.
  const isItsList = (it) => it.matches("[role=listbox]") && isInside(it, widgetOf(field));
  const isOther = (it) => !isInside(it, field) && !isInside(field, it) && !isItsList(it);
  let box = field;
  for (let depth = 0; depth < 4; depth++) {
    const outer = parentOf(box);
    if (!outer || outer.matches("form, body") || shownFields(outer).some(isOther)) break;
    box = outer;
  }
  const chosen = [...(field.selectedOptions ?? [])].map((option) => tidy(option.label));
  const isOpenList = (part, style) =>
    /absolute|fixed/.test(style.position) && Boolean(part.querySelector("[role=option]"));
  return { own, chosen, around: textOf(box, false, isOpenList).slice(0, 2000) };
}

export function leaveField(field) {
  if (isInside(field.getRootNode().activeElement, field)) field.getRootNode().activeElement.blur();
}

// A widget may rewrite its value only when the mouse goes down elsewhere, as it will on this button.
export function pressBeside(button) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    parentOf(button).dispatchEvent(new Kind(type, { bubbles: true, composed: true }));
  }
}

export const leadsToPage = (element) =>
  element.matches("a[href]:not([href^='#'], [href^='javascript:'], [href=''], [data-method])");

// Enter sends such a field's form. Elsewhere it may pick a suggestion or end an edit in place.
export const submitsOnEnter = (field) =>
  Boolean(field.form) && field.matches("input:not([role=combobox], [aria-autocomplete], [list])");

export const isSwitchedOff = (element) => isDisabled(element) && isShown(element);
