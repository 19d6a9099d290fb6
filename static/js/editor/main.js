// Puts the editor together, and runs its top bar.

import "./commands.js";
import "./connections.js";
import "./describing.js";
import "./dragging.js";
import "./palette.js";
import "./pending.js";
import "./picker.js";
import "./recorder.js";
import "./source.js";
import "./testing.js";
import "./title.js";
import "./together.js";
import { addresses, ask, byId, morph, onAction, showDialog, tellFailure } from "./common.js";
import { onState, refresh, saved, savedNow, start } from "./draft.js";
import { tab } from "./queue.js";

async function publish(body) {
  await savedNow();
  showDialog(await (await ask(addresses.publish, { body })).text());
  if (body) await refresh();
}

onState((state) => {
  byId("title").textContent = state.title;
  document.title = `${state.title} · Blockwright`;
  morph(byId("standing"), state.standing);
  for (const [name, tabs] of Object.entries(state.tabs_that_can))
    document.querySelector(`[data-do=${name}]`).disabled = !tabs.some((it) =>
      [tab, ""].includes(it),
    );
  // So that a reload, or a copied address, opens the same block.
  const search = state.selected ? `?${new URLSearchParams({ block: state.selected })}` : "";
  if (search !== location.search) history.replaceState(null, "", location.pathname + search);
});

onAction({ publish: () => publish(), keys: () => showDialog(byId("keys").innerHTML) });

byId("dialog").addEventListener("submit", (event) => {
  if (!("publishes" in event.target.dataset) || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  publish(new FormData(event.target)).catch(tellFailure);
});

document.querySelector("[data-once-saved]").addEventListener("click", async (event) => {
  event.preventDefault();
  const { href } = event.currentTarget;
  await saved();
  location.assign(href);
});

start();
