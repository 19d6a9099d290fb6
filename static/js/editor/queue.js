// Changes that the server does not have yet. They wait in the browser's storage, each with the
// draft that the page showed when it was made, so the server can tell what it was aimed at.

import { randomId } from "../random-id.js";
import { addresses } from "./common.js";

sessionStorage.editorTab ??= randomId();
export const tab = sessionStorage.editorTab;
// Under their author, since the next person to sign in on this browser must not send them.
const prefixOf = (workflow) => `blockwright:unsaved:${document.body.dataset.person}:${workflow}:`;
const key = prefixOf(addresses.workflow) + tab;

/** Oldest first: {id, change, field, was, since, revision, isSent}. */
export const waiting = [];
let drafts = {}; // By revision.
let held = null; // A name that is still being typed, which is sent once it is complete.

export const isHolding = () => held !== null;
export const seenBy = (entry) => drafts[entry.revision];

function entryFor(change, field, shown) {
  drafts[shown.revision] = { ...shown.seen, source: shown.source };
  return { id: randomId(), change, field, revision: shown.revision };
}

/** Typing in one field is one entry, until that is sent. */
export function add(change, field, shown, { replacesLast, was, since }) {
  const entry = { ...entryFor(change, field, shown), was, since };
  const last = waiting.at(-1);
  const isSameField = last && last.field === field && last.revision === entry.revision;
  // Another tab may have taken over the stored entries, and sent them.
  if (replacesLast && isSameField && !last.isSent && localStorage[key])
    entry.was = waiting.pop().was;
  waiting.push(entry);
  store();
  return entry;
}

export function hold(change, shown) {
  held = change && entryFor(change, undefined, shown);
  store();
}

export function finishFirst() {
  waiting.shift();
  store();
}

export function store(under = key) {
  const entries = held ? [...waiting, held] : waiting;
  drafts = Object.fromEntries(entries.map((it) => [it.revision, seenBy(it)]));
  if (entries.length) localStorage[under] = JSON.stringify({ waiting: entries, drafts });
  else localStorage.removeItem(under);
}

/** Takes over what this tab left before a reload, and what this person's closed tabs left. */
export function load() {
  const keys = Object.keys(localStorage).filter((it) =>
    it.startsWith(prefixOf(addresses.workflow)),
  );
  for (const other of keys) {
    const stored = JSON.parse(localStorage[other]);
    waiting.push(...stored.waiting.map((entry) => ({ ...entry, isSent: true })));
    Object.assign(drafts, stored.drafts);
  }
  store();
  for (const other of keys) if (other !== key) localStorage.removeItem(other);
}

export function handOverTo(workflow) {
  store(prefixOf(workflow) + tab);
  localStorage.removeItem(key);
}
