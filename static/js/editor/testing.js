// Starts tests, and shows them as they go: on the cards, and in a block's "Last test".

import { showStatuses } from "./canvas.js";
import { offerColumns } from "./columns.js";
import { addresses, ask, byId, morph, onAction, showDialog, tellFailure } from "./common.js";
import { refresh, savedNow, state } from "./draft.js";
import { showTab } from "./panel.js";

const POLL_PAUSE = 500;
let timer;
let lastSeen;

async function start(block, body = new FormData()) {
  await savedNow();
  const { dialog } = await (await ask(addresses.test, { block, body })).json();
  if (dialog) return showDialog(dialog);
  byId("dialog").close();
  if (block) showTab("test");
  await watch();
}

async function watch({ onlyIfRunning = false } = {}) {
  const progress = await ask(addresses.progress).then(
    (reply) => reply.json(),
    () => null,
  );
  clearTimeout(timer);
  if (!progress?.has_ended)
    timer = setTimeout(watch, progress ? POLL_PAUSE : 5000, {
      onlyIfRunning: onlyIfRunning && !progress,
    });
  if (!progress || (onlyIfRunning && progress.has_ended) || JSON.stringify(progress) === lastSeen)
    return;
  lastSeen = JSON.stringify(progress);
  showStatuses(progress.cards);
  morph(byId("progress"), progress.line);
  showLastTest();
  if (progress.has_ended) offerColumns();
}

async function showLastTest() {
  const [pane, block] = [byId("pane-test"), state.selected];
  if (!pane || pane.hidden) return;
  const asked = Symbol();
  pane.asked = asked;
  const html = await ask(addresses.lastTest, { block }).then(
    (reply) => reply.text(),
    () => pane.shown,
  );
  if (asked === pane.asked && html !== pane.shown) pane.innerHTML = pane.shown = html;
}

async function pin(fields) {
  await ask(addresses.pin, { block: state.selected, body: new URLSearchParams(fields) });
  await refresh();
}

onAction({
  "test-run": () => start(),
  "test-block": () => start(state.selected),
  "stop-test": (button) => ask(button.dataset.address, { body: new FormData() }),
  "clear-test"() {
    showStatuses({});
    byId("progress").replaceChildren();
  },
  pin: () => pin({}),
  unpin: () => pin({ unpin: "yes" }),
});

byId("panel").addEventListener("tab-shown", showLastTest);

byId("dialog").addEventListener("submit", (event) => {
  if (!("tests" in event.target.dataset) || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  event.submitter.disabled = true; // A double click starts one test.
  start(event.target.dataset.tests, new FormData(event.target))
    .catch(tellFailure)
    .finally(() => (event.submitter.disabled = false));
});

watch({ onlyIfRunning: true });
