// The browser beside the canvas, in which a person records steps or picks a target.

import "../live/browser.js";
import { gapAfter, gapInEmptyLoop, placeOf } from "./canvas.js";
import { addresses, ask, byId, onAction, showDialog, tell, tellFailure } from "./common.js";
import { change, saved, selected } from "./draft.js";
import { fieldOf } from "./panel.js";
import { showItem } from "./recorded-values.js";
import { Recording } from "./recording.js";
import { showView } from "./source.js";

const FINISH_PATIENCE = 8000;
const HINTS = {
  table: "Click anywhere in the table or list.",
  value: "Click the text to read.",
  control: "Click what this step should use.",
};
const pane = byId("recorder");
let open; // {browser, where, recording, isFinishing}

export const record = (place) => start({ place });

/** @param {FormData | URLSearchParams} body */
async function start(where, body = new URLSearchParams({ "record-where": JSON.stringify(where) })) {
  if (open) return tell("Finish with the browser that is open first.", "warning");
  await saved();
  const answer = await (await ask(addresses.record, { body })).json();
  if (answer.refused) return tell(answer.refused, "error");
  if (answer.dialog) return showDialog(answer.dialog);
  byId("dialog").close();
  showView("canvas");
  pane.innerHTML = answer.pane;
  showPane(true);
  const browser = pane.querySelector("live-browser");
  open = { browser, where, recording: where.block ? null : new Recording(browser, where.place) };
}

function showPane(isShown) {
  pane.hidden = !isShown;
  document.body.classList.toggle("shows-browser", isShown);
  document.body.classList.remove("edits-beside-browser");
}

function letGo() {
  return ask(`${open.browser.dataset.address}close/`, { body: "{}", keepalive: true }).catch(
    () => {},
  );
}

async function close(closing = open) {
  if (!open || open !== closing) return;
  letGo();
  open = null;
  pane.replaceChildren();
  showPane(false);
  if (!(await closing.recording?.hasSteps())) return;
  const cautions = closing.recording.cautions().join(" ");
  if (cautions) tell(`Your steps are in the draft. ${cautions}`, "warning");
  else tell("Your steps are in the draft. Choose Test run to see them work.");
}

/** The worker reports what is still under way, and then its run ends. */
function finish(button) {
  const { browser } = open;
  if (!browser.isDriven || browser.view.mode === "take_over") return close();
  open.isFinishing = button.disabled = true;
  browser.send({ do: "finish" });
  setTimeout(close, FINISH_PATIENCE, open);
}

pane.addEventListener("standing", ({ detail: { has_ended: hasEnded, reason, question } }) => {
  if (!open) return;
  if (hasEnded && open.isFinishing) return close();
  byId("recorder-waiting").hidden = open.browser.isDriven || hasEnded || Boolean(open.isFinishing);
  byId("recorder-ended").hidden = !hasEnded;
  byId("recorder-ended").querySelector("p").textContent =
    reason || "It was not used for a while. What you recorded is in the draft.";
  const asking = byId("recorder-question");
  asking.hidden = !question;
  if (question)
    [asking.querySelector("span").textContent, asking.querySelector("a").href] = question;
});

pane.addEventListener("view", ({ target: browser, detail: view }) => {
  const [blank, helps] = [byId("recorder-blank"), view.mode === "take_over"];
  const isBlank =
    browser.isDriven &&
    view.address === "about:blank" &&
    view.tabs.length === 1 &&
    !view.is_loading;
  if (isBlank && blank.hidden) browser.address.focus();
  blank.hidden = !isBlank;
  showItem(view.item);
  pane.querySelector("[data-do=hand-back]").hidden = !helps;
  byId("recorder-hint").textContent = helps
    ? "An earlier block needs your help. Then hand the browser back."
    : (HINTS[view.pointing] ?? "");
  for (const button of pane.querySelectorAll("[data-point]")) {
    const isChosen = open?.recording
      ? button.dataset.point === (view.pointing ?? "")
      : Boolean(button.dataset.point) === Boolean(view.pointing);
    button.ariaPressed = String(isChosen);
  }
});

/** It stays until it is put away: whoever types is looking at the page, and soon at the next. */
function showWarning({ note, tone }) {
  const warning = byId("recorder-warning");
  warning.querySelector("span").textContent = note;
  Object.assign(warning, { className: `note note--${tone}`, hidden: false });
}

pane.addEventListener("told", async ({ detail }) => {
  if (!open) return;
  const note = byId("recorder-note");
  if (detail.note && detail.tone !== "info" && open.recording) showWarning(detail);
  else if (detail.note)
    Object.assign(note, {
      textContent: detail.note,
      className: `note text note--${detail.tone}`,
      hidden: false,
    });
  else if (open.recording) {
    note.hidden = true;
    open.recording.hear(detail);
  } else {
    open.isFinishing = true;
    const { refused } = await change({
      op: "pick",
      block: open.where.block,
      path: open.where.path,
      ...detail,
    });
    if (!refused) tell("The target is set. Choose Test this block to try it.");
  }
});

pane.addEventListener("click", ({ target }) => {
  const kind = target.closest("[data-point]")?.dataset.point;
  if (kind !== undefined && open.browser.isDriven) open.browser.send({ do: "point", text: kind });
});

// The settings would cover the browser, so they only come when a card is chosen.
byId("stage").addEventListener(
  "click",
  ({ target }) =>
    target.closest("[data-select]") && document.body.classList.add("edits-beside-browser"),
);
pane.addEventListener("mousedown", () => document.body.classList.remove("edits-beside-browser"));

byId("dialog").addEventListener("submit", (event) => {
  if (!("records" in event.target.dataset) || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const body = new FormData(event.target, event.submitter);
  event.submitter.disabled = true;
  start(JSON.parse(String(body.get("record-where"))), body)
    .catch(tellFailure)
    .finally(() => (event.submitter.disabled = false));
});

onAction({
  record: () => record(placeOf(gapInEmptyLoop(selected()) ?? gapAfter(selected()))),
  "pick-target": (button) => start(fieldOf(button)),
  "finish-recording": finish,
  "hand-back": () => open.browser.send({ do: "finish" }),
  practise(button) {
    open.browser.address.value = button.dataset.address;
    open.browser.address.form.requestSubmit();
    byId("recorder-practice").hidden = false;
  },
  "every-row": () => open.recording.repeat(true),
  "end-rows": () => open.recording.repeat(false),
  "dismiss-warning": () => (byId("recorder-warning").hidden = true),
  "only-this-row": () => (byId("recorder-row").hidden = true),
});

addEventListener("pagehide", () => open && letGo());

// A failed block's page links here with the field whose target it could not find.
const asked = new URLSearchParams(location.search);
if (asked.has("pick"))
  queueMicrotask(() =>
    start({
      block: asked.get("block"),
      path: JSON.parse(asked.get("pick")),
      run: asked.get("run") ?? "",
    }).catch(tellFailure),
  );
