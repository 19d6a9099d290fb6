// What the editor asks of the world outside the draft: a connection's choices, and the triggers.

import { choose } from "../choices.js";
import { ask } from "../request.js";
import { byId } from "./common.js";
import { viewOf } from "./text-field.js";

const panel = byId("panel");

/** The texts and chosen names of the block's own fields. */
function fieldsBeside(control) {
  const fields = {};
  for (const field of control.closest("[data-block]").querySelectorAll(".field[data-path]")) {
    const [name, ...inner] = JSON.parse(field.dataset.path);
    const list = field.querySelector(":scope > .cluster > select");
    const text = viewOf(field.querySelector(".text-field"))?.state.doc.toString();
    const value = list ? JSON.parse(list.value) : text;
    if (value && !inner.length) fields[name] = String(value).slice(0, 500);
  }
  return fields;
}

panel.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-choices]");
  if (!button) return;
  const { choices, field } = button.dataset;
  const chosen = await choose(choices, fieldsBeside(button));
  const view = viewOf(byId(field));
  if (chosen === null || !view) return;
  const changes = { from: 0, to: view.state.doc.length, insert: chosen };
  view.dispatch({ changes, selection: { anchor: chosen.length } });
  view.focus();
});

panel.addEventListener("tab-shown", async ({ detail: tab }) => {
  if (tab !== "starts") return;
  const pane = byId("pane-starts");
  try {
    pane.innerHTML = await (await ask(pane.dataset.from)).text();
  } catch {
    pane.textContent = "The server did not answer. Open this tab again.";
  }
});
