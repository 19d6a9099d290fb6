// "Describe it": the model's proposal is shown as a difference, and made only when accepted.

import { addresses, ask, byId, onAction, showDialog, tell, tellFailure } from "./common.js";
import { change, refresh, saved, state } from "./draft.js";

const MODEL_SECONDS = 1800;
const dialog = byId("dialog");

async function fetchDialog(body) {
  await saved();
  return (await ask(addresses.describe, { body, seconds: MODEL_SECONDS })).text();
}

dialog.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!("describes" in form.dataset) || submitter.formMethod === "dialog") return;
  event.preventDefault();
  submitter.disabled = true;
  form.querySelector("[role=status]").textContent = "The model is writing. This may take a minute…";
  try {
    const html = await fetchDialog(new FormData(form));
    if (form.isConnected && dialog.open) showDialog(html);
  } catch (error) {
    submitter.disabled = false;
    form.querySelector("[role=status]").textContent = "No answer came. Try again.";
    tellFailure(error);
  }
});

onAction({
  describe: async () => showDialog(await fetchDialog()),
  async "accept-proposal"(button) {
    await refresh();
    // It would replace the whole text, and so whatever was changed meanwhile.
    if (state.revision !== Number(button.dataset.revision)) {
      button.form.querySelector("[role=status]").textContent =
        "The draft has changed since the model read it. Ask again.";
      return button.remove();
    }
    dialog.close();
    await change({ op: "rewrite", source: button.value });
    tell("The draft is changed. Look it over, then choose Test run.");
  },
});
