// The draft lives on the server. Changes wait here, and in the browser's storage, until it has them.

import { addresses, ask, byId, icon, onAction, SignedOut, tell } from "./common.js";

const TYPING_PAUSE = 250;
const RETRY_PAUSE = 2000;
const WORDS = {
  saved: ["check", "Draft saved"],
  saving: ["loader-circle", "Saving…"],
  offline: ["cloud-off", "Not saved yet. Trying again…"],
  signedOut: ["cloud-off", "Not saved yet. Sign in again."],
  conflict: ["triangle-alert", "Not saved yet"],
};

/** What the server last said: see builder/editor/views.py. */
export let state = JSON.parse(byId("state").textContent);

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const prefix = `blockwright:unsaved:${addresses.workflow}:`;
sessionStorage.editorTab ??= randomId();
const storageKey = prefix + sessionStorage.editorTab;
const listeners = [];
const settled = new Map();
let revision = state.revision;
let wanted = state.selected;
let waiting = [];
let isStale = false;
let isBusy = false;
let inConflict = false;
let timer;
const whenSaved = [];

/** `listener(state, change)` is called once no change is waiting, so it never undoes typing. */
export const onState = (listener) => listeners.push(listener);
export const selected = () => wanted;

/** Make a change. It resolves with the server's answer. Those with one `typedIn` replace each other. */
export function change(what, typedIn) {
  const last = waiting.at(-1);
  if (typedIn && last?.typedIn === typedIn && !last.isSent) waiting.pop();
  const entry = { id: randomId(), change: what, typedIn };
  waiting.push(entry);
  store();
  if (byId("saving").dataset.state === "saved") show("saving");
  schedule(typedIn ? TYPING_PAUSE : 0);
  return typedIn ? undefined : new Promise((resolve) => settled.set(entry.id, resolve));
}

/** Resolves when the server has every change, and the page shows its answer. */
export function saved() {
  schedule(0);
  return new Promise((resolve) => whenSaved.push(resolve));
}

export function refresh() {
  isStale = true;
  return saved();
}

export function select(block) {
  wanted = block;
  return refresh();
}

export function start() {
  // A tab that was closed with changes waiting leaves them to the next one.
  const key = [storageKey, ...Object.keys(localStorage)].find(
    (it) => it.startsWith(prefix) && localStorage[it],
  );
  if (key) {
    ({ revision, waiting } = JSON.parse(localStorage[key]));
    localStorage.removeItem(key);
    store();
  }
  publish();
  show(waiting.length ? "saving" : "saved");
  schedule(0);
}

function store() {
  if (waiting.length) localStorage[storageKey] = JSON.stringify({ revision, waiting });
  else localStorage.removeItem(storageKey);
}

function schedule(pause) {
  clearTimeout(timer);
  timer = setTimeout(work, pause);
}

function show(name) {
  const line = byId("saving");
  if (line.dataset.state === name) return;
  line.dataset.state = name;
  line.className = name === "saved" || name === "saving" ? "status" : "status status--warning";
  line.replaceChildren(icon(WORDS[name][0]), WORDS[name][1]);
  byId("signed-out").hidden = name !== "signedOut";
}

function publish(last) {
  for (const listener of listeners) listener(state, last);
}

async function work() {
  if (isBusy || inConflict) return;
  isBusy = true;
  try {
    while (!inConflict && (waiting.length || isStale)) await exchange(waiting[0]);
  } catch (error) {
    if (waiting.length || error instanceof SignedOut)
      show(error instanceof SignedOut ? "signedOut" : "offline");
    return schedule(RETRY_PAUSE);
  } finally {
    isBusy = false;
  }
  if (inConflict) return;
  show("saved");
  for (const resolve of whenSaved.splice(0)) resolve();
}

async function exchange(entry) {
  const block = wanted;
  let answer;
  if (entry) entry.isSent = true;
  try {
    const body =
      entry && JSON.stringify({ id: entry.id, revision, change: entry.change }, wellFormed);
    answer = await (await ask(addresses.draft, { block, body })).json();
  } catch (error) {
    // Sending it again would fail again, and hold up every later change.
    if (!entry || ![400, 404, 413, 500].includes(error.status)) throw error;
    waiting.shift();
    store();
    isStale = true;
    return tell(`That change could not be saved. ${error.message}`, "error");
  }
  if (answer.conflict) {
    inConflict = true;
    show("conflict");
    return byId("conflict").showModal();
  }
  // A change made meanwhile was made on what the page showed, so it must meet any newer draft.
  if (!entry && waiting.length) return;
  if (entry) waiting.shift();
  state = answer;
  revision = answer.revision;
  if (wanted === block) wanted = answer.selected;
  isStale = wanted !== answer.selected;
  if (entry?.change.op === "rename" && answer.made) followRename(entry.change.block, answer.made);
  store();
  if (answer.refused) tell(answer.refused, "error");
  if (answer.notices?.length)
    tell(`The file was translated.\n${answer.notices.join("\n")}`, "warning");
  if (!waiting.length) publish(entry?.change);
  settled.get(entry?.id)?.(answer);
  settled.delete(entry?.id);
}

const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

function followRename(old, name) {
  for (const { change: later } of waiting) if (later.block === old) later.block = name;
  for (const pane of document.querySelectorAll("[data-block]"))
    if (pane.dataset.block === old) pane.dataset.block = name;
}

function settleConflict() {
  inConflict = false;
  byId("conflict").close();
  store();
  refresh();
}

onAction({
  undo: () => change({ op: "undo" }),
  redo: () => change({ op: "redo" }),
  "keep-mine"() {
    revision = null;
    settleConflict();
  },
  "take-theirs"() {
    waiting = [];
    settleConflict();
  },
});

addEventListener("online", () => schedule(0));
// Coming back from another tab, there may be a new credential, a new sign-in or a newer draft.
addEventListener("focus", refresh);
addEventListener("pageshow", (event) => event.persisted && refresh());
