// Where a page keeps the id of the record that it is editing.

import { all, attribute, isTyped } from "./elements.js";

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
