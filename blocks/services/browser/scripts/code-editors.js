// A code editor draws its text itself, and takes keys through a field that nobody sees.

import { closest, parentOf, textOf } from "./elements.js";
import { ancestorsOf } from "./layout.js";

const TAKES_KEYS = "textarea, [contenteditable]";

export function isEditorProxy(field) {
  const isSmall = (box) => Math.min(box.offsetWidth, box.offsetHeight) < 5;
  if (!field.matches("textarea") || !field.checkVisibility()) return false;
  return isSmall(field) || isSmall(parentOf(field)) || getComputedStyle(field).opacity === "0";
}

export function focusEditorProxy(field) {
  if (!isEditorProxy(field)) return false;
  field.focus();
  return field.getRootNode().activeElement === field;
}

// The text in sight, where the field keeps none of it. Line numbers are left out.
export function drawnCode(field) {
  if (!isEditorProxy(field) || /[\p{L}\p{N}]/u.test(field.value)) return null;
  const editor = ancestorsOf(field).find((it) => it.offsetHeight > field.offsetHeight + 4);
  return editor ? textOf(editor, false, isLineNumber) : null;
}

export const isLineNumber = (part) =>
  part.matches("[class*=gutter], [class*=line-number]") &&
  /^[\d\s]*$/.test(part.textContent) &&
  Boolean(closest(part, "[class*=editor i], [class*=code i]")?.querySelector(TAKES_KEYS));
