// Renaming the workflow. Its settings take a moment to come, so typing starts where the title is.

import { choose } from "./commands.js";
import { byId, element, onAction } from "./common.js";
import { change } from "./draft.js";
import { focusField } from "./panel.js";
import { viewOf } from "./text-field.js";

async function retitle() {
  const title = byId("title");
  const box = element("input", {
    className: "input",
    ariaLabel: "Rename the workflow",
    value: title.textContent,
  });
  box.addEventListener("input", () =>
    change({ op: "set", block: "@", path: ["title"], value: box.value, read: "text" }, true),
  );
  title.hidden = true;
  title.after(box);
  box.focus();
  box.select();
  await choose("@");
  if (document.activeElement === box) {
    focusField(`[data-path='["title"]']`);
    const view = viewOf(document.activeElement);
    const within = (position) => Math.min(position, view.state.doc.length);
    view?.dispatch({
      selection: { anchor: within(box.selectionStart), head: within(box.selectionEnd) },
    });
  }
  box.remove();
  title.hidden = false;
}

onAction({ retitle });
