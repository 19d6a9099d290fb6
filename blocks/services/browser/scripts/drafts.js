// Where a page keeps the id of the record that it is editing, and what would send that.

import {
  all,
  attribute,
  closest,
  everything,
  isShown,
  isTyped,
  nameOf,
  roleOf,
} from "./elements.js";

export function recordMarks() {
  const forms = all("form").filter((form) =>
    [...form.querySelectorAll("input, textarea, [contenteditable]")].some(isTyped),
  );
  const hidden = all("input[type=hidden]").filter((it) => !it.form || forms.includes(it.form));
  return {
    addresses: [location.href, ...forms.map((form) => attribute(form, "action"))],
    hidden_fields: hidden.map((field) => [field.name || field.id, field.value.slice(0, 200)]),
  };
}

// The buttons of the form or dialog that a field is in.
export function buttonsAround(field) {
  const box = closest(field, "form, dialog, [role=dialog]");
  const inner = box ? everything(box) : [];
  return inner.filter((it) => roleOf(it) === "button" && isShown(it)).map(nameOf);
}
