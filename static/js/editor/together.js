// Other people in the same draft: who is here, what they changed, and where changes clashed.

import { cardOf } from "./canvas.js";
import { addresses, ask, byId, element, morph, onAction } from "./common.js";
import { blockWith, change, noteDeleted, onState, refresh, selection, state } from "./draft.js";

const PAUSE = 3000;
let people = [];

const badge = (who) =>
  element("span", { className: "person", title: `${who} is here` }, who[0].toUpperCase());

function showPeople() {
  for (const old of document.querySelectorAll(".card > .person")) old.remove();
  for (const { who, block } of people) cardOf(blockWith(block))?.append(badge(who));
  const names = people.map(({ who }) => who);
  const line = byId("people");
  const words = names.length ? `Also here: ${names.join(", ")}` : "";
  if (line.textContent !== words) line.textContent = words;
}

async function look() {
  try {
    if (document.hidden || !navigator.onLine) return;
    const body = new URLSearchParams({ block: selection() ?? "" });
    const answer = await (await ask(addresses.presence, { body })).json();
    people = answer.people;
    showPeople();
    // Not while dragging, where the cards must stay under the pointer.
    const isIdle = byId("saving").dataset.state === "saved" && !document.querySelector(".ghost");
    if (answer.revision > state.revision && isIdle) refresh();
  } catch (error) {
    if (error.status === 404) noteDeleted();
  } finally {
    if (byId("deleted").hidden) setTimeout(look, PAUSE);
  }
}

onState((fresh) => {
  morph(byId("together"), fresh.together.trim());
  showPeople();
});

onAction({
  settle: ({ dataset }) =>
    change({ op: "settle", clash: Number(dataset.clash), use_other: "useOther" in dataset }),
});

look();
