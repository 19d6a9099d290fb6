// The draft lives on the server. This sends it each change, and shows what it answers.

import { addresses, ask, byId, dismissNews, icon, onAction, SignedOut, tell } from "./common.js";
import * as queue from "./queue.js";

const TYPING_PAUSE = 250;
const RETRY_PAUSE = 2000;
const SLOW_ANSWER = 3000;
const WORDS = {
  saved: ["check", "Draft saved"],
  saving: ["loader-circle", "Saving…"],
  naming: ["pencil", "Saved when you leave the field"],
  offline: ["cloud-off", "Not saved yet. Trying again…"],
  signedOut: ["cloud-off", "Not saved yet"],
  deleted: ["triangle-alert", "Not saved: the workflow was deleted"],
};

/** What the page shows: see builder/views/editor.py. */
export let state = JSON.parse(byId("state").textContent);

const { waiting } = queue;
const listeners = [];
const settled = new Map();
const whenSaved = [];
const sinceDrawn = new Map(); // The page's own changes, and of each field only the last.
const selectionIn = (answer, block) =>
  Object.hasOwn(answer.ids, block) ? answer.ids[block] : block;
let wanted = selectionIn(state, state.selected); // A lasting id, so it follows a rename.
let revision = state.revision;
let hasNews = false; // Whether someone else's change has come in since the page was drawn.
let isStale = false;
let isBusy = false;
let askedAt = 0;
let isDeleted = false;
let timer;

/**
 * `listener(state, keepsTyping)` is called once no change is waiting, so it never undoes typing.
 * `keepsTyping` is false if the field in focus may hold something else now.
 */
export const onState = (listener) => listeners.push(listener);
export const blockWith = (id) => Object.keys(state.ids).find((block) => state.ids[block] === id);
export const selection = () => wanted;
export const selected = () => (wanted === "@" ? wanted : (blockWith(wanted) ?? null));

/** Whether `state` has the selected block, with all that was done to it. */
export const isCurrent = () => !waiting.length && state.selected === selected();

const isOffline = () =>
  !navigator.onLine || ["offline", "signedOut"].includes(byId("saving").dataset.state);

/** Only the server can show what "undo" or "redo" did, and nobody should repeat one blindly. */
export function takeBack(op) {
  const isUnanswered = waiting.some((it) => it.change.op === op);
  const isStalled = isUnanswered && performance.now() - askedAt > SLOW_ANSWER;
  if (isOffline() || isStalled)
    tell(`You cannot ${op} until the server answers. Your changes are kept.`, "warning");
  else change({ op });
}

/** Make a change. It resolves with the server's answer, unless it `isTyped`. */
export function change(what, isTyped = false) {
  const field = ["set", "rewrite"].includes(what.op)
    ? JSON.stringify([what.block, what.path])
    : undefined;
  const was = sinceDrawn.get(field);
  // So that the server can tell this page's work from a colleague's in what is removed.
  const since = ["delete", "unset"].includes(what.op) ? [...sinceDrawn.values()] : undefined;
  if (!waiting.length) askedAt = performance.now();
  const entry = queue.add(what, field, state, { replacesLast: isTyped, was, since });
  dismissNews();
  document.dispatchEvent(new CustomEvent("change-waits", { detail: what }));
  sinceDrawn.set(field ?? entry.id, what);
  if (isOffline() && what.op === "add") select(null); // Or the old block would get its settings.
  if (["saved", "naming"].includes(byId("saving").dataset.state)) show("saving");
  schedule(isTyped ? TYPING_PAUSE : 0);
  return isTyped ? undefined : new Promise((resolve) => settled.set(entry.id, resolve));
}

/** Keep a change that is not complete yet, so that a reload still makes it. `null` drops it. */
export function hold(what) {
  queue.hold(what, state);
  if (!waiting.length && !isDeleted) show(what ? "naming" : "saved");
}

/** Resolves when the server has every change, and the page shows its answer. */
export function saved() {
  schedule(0);
  return new Promise((resolve) => whenSaved.push(resolve));
}

/** `saved`, for what the person is waiting to see, and which must not come up by itself later. */
export async function savedNow() {
  if (!isOffline()) return saved();
  throw byId("saving").dataset.state === "signedOut" ? new SignedOut() : new Error("Offline");
}

export function refresh() {
  isStale = true;
  return saved();
}

export function select(block) {
  wanted = selectionIn(state, block);
  document.dispatchEvent(new Event("selection-changed"));
  return refresh();
}

export function start() {
  queue.load();
  publish(false);
  for (const entry of waiting)
    document.dispatchEvent(new CustomEvent("change-waits", { detail: entry.change }));
  show(waiting.length ? "saving" : "saved");
  schedule(0);
}

export function noteDeleted() {
  isDeleted = true;
  show("deleted");
}

function schedule(pause) {
  clearTimeout(timer);
  timer = setTimeout(work, pause);
}

function show(name) {
  const line = byId("saving");
  if (line.dataset.state === name) return;
  line.dataset.state = name;
  const isWell = ["saved", "saving", "naming"].includes(name);
  line.className = isWell ? "status" : "status status--warning";
  line.replaceChildren(icon(WORDS[name][0]), WORDS[name][1]);
  byId("signed-out").hidden = name !== "signedOut";
  byId("deleted").hidden = name !== "deleted";
}

function publish(keepsTyping) {
  sinceDrawn.clear();
  hasNews = false;
  for (const listener of listeners) listener(state, keepsTyping);
}

async function work() {
  if (isBusy || isDeleted) return;
  isBusy = true;
  try {
    while (waiting.length || isStale) await exchange(waiting[0]);
  } catch (error) {
    if (error.status === 404) return noteDeleted();
    if (waiting.length || error instanceof SignedOut)
      show(error instanceof SignedOut ? "signedOut" : "offline");
    return schedule(RETRY_PAUSE);
  } finally {
    isBusy = false;
  }
  show(queue.isHolding() ? "naming" : "saved");
  for (const resolve of whenSaved.splice(0)) resolve();
}

async function exchange(entry) {
  const block = wanted;
  let answer;
  askedAt = performance.now();
  try {
    answer = await (await ask(addresses.draft, { block, body: entry && bodyOf(entry) })).json();
  } catch (error) {
    // Sending it again would fail again, and hold up every later change.
    if (!entry || ![400, 413, 500].includes(error.status)) throw error;
    queue.finishFirst();
    isStale = hasNews = true;
    return tell(`That change could not be saved. ${error.message}`, "error");
  }
  if (entry) queue.finishFirst();
  const takesBack = ["undo", "redo", "settle"].includes(entry?.change.op);
  hasNews ||= takesBack || !!answer.refused || (answer.made_on ?? answer.revision) !== revision;
  revision = answer.revision;
  const answered = selectionIn(answer, answer.selected);
  // A block that is added late must not take the panel from someone who has typed on in it.
  const wasTypedOn = answer.made && waiting.some((it) => it.change.op === "set");
  if (wanted === block && !wasTypedOn) wanted = answered;
  isStale = wanted !== answered;
  if (answer.refused) tell(answer.refused, "error");
  if (answer.remark) tell(answer.remark, "warning").classList.add("is-remark");
  if (answer.notices?.length)
    tell(`The file was translated.\n${answer.notices.join("\n")}`, "warning");
  if (!waiting.length) {
    state = answer;
    publish(!hasNews);
  }
  settled.get(entry?.id)?.(answer);
  settled.delete(entry?.id);
}

function bodyOf(entry) {
  entry.isSent = true;
  const { id, change, was, since } = entry;
  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  const seen = queue.seenBy(entry);
  return JSON.stringify({ id, change, was, since, seen, tab: queue.tab }, wellFormed);
}

onAction({
  undo: () => takeBack("undo"),
  redo: () => takeBack("redo"),
  async "save-as-new"() {
    const shown = JSON.stringify({ revision, draft: { ...state.seen, source: state.source } });
    const body = new URLSearchParams({ shown });
    const { workflow, address } = await (await ask(addresses.revive, { body })).json();
    queue.handOverTo(workflow);
    location.assign(address);
  },
});

addEventListener("online", () => schedule(0));
// Coming back from another tab, there may be a new credential, a new sign-in or a newer draft.
addEventListener("focus", refresh);
addEventListener("pageshow", (event) => event.persisted && refresh());
