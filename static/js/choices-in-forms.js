// Puts a Browse button beside each field of a page's form that has real choices.

import { choose } from "./choices.js";

for (const input of document.querySelectorAll("input[data-choices]")) {
  const row = Object.assign(document.createElement("div"), { className: "cluster" });
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "button",
    textContent: "Browse",
  });
  button.addEventListener("click", async () => {
    const { csrfmiddlewaretoken: _, ...fields } = Object.fromEntries(new FormData(input.form));
    input.value = (await choose(input.dataset.choices, fields)) ?? input.value;
  });
  input.replaceWith(row);
  row.append(input, button);
}
