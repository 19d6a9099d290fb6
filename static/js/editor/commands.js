// What the keyboard and a block's menu do to the selected block.

import { cardOf, collapse, markSelected, placeOf, reveal, visible } from "./canvas.js";
import { byId, isTyping, onAction, tell } from "./common.js";
import { change, savedNow, select, selected, takeBack } from "./draft.js";
import { focusField, showTab } from "./panel.js";

export function choose(block) {
  const shown = select(block);
  markSelected();
  reveal(block);
  return shown;
}

/** To the next gap in reading order, which leads into and out of loops and branches. */
async function move(direction) {
  const block = selected();
  await savedNow();
  const item = cardOf(block).closest("li");
  const gaps = visible(".gap").filter((gap) => !item.contains(gap));
  const gap =
    gaps[
      gaps.indexOf(direction < 0 ? item.previousElementSibling : item.nextElementSibling) +
        direction
    ];
  if (!gap) return;
  await change({ op: "move", block, place: placeOf(gap) });
  const card = reveal(block);
  const holder = card.closest("ol").closest("li")?.querySelector(".card b").textContent;
  byId("spoken").textContent =
    `Now block ${card.querySelector(".card__number").textContent}${holder ? `, in ${holder}` : ""}.`;
  card.focus();
}

async function remove() {
  const block = selected();
  const cards = visible(".card");
  const before = cards[cards.indexOf(cardOf(block)) - 1];
  const name = cardOf(block)?.querySelector("b").textContent;
  const { refused } = await change({ op: "delete", block });
  before?.focus();
  if (!refused) tell(`${name ? `“${name}”` : "The block"} is deleted. Undo brings it back.`);
}

const setDisabled = (value) => change({ op: "set", block: selected(), path: ["disabled"], value });
const duplicate = async () =>
  cardOf((await change({ op: "duplicate", block: selected() })).made)?.focus();

onAction({
  "move-up": () => move(-1),
  "move-down": () => move(1),
  duplicate,
  disable: () => setDisabled(true),
  enable: () => setDisabled(null),
  delete: remove,
  deselect() {
    cardOf(selected())?.focus();
    choose(null);
  },
});

document.addEventListener("click", async (event) => {
  const chosen = event.target.closest("[data-select]");
  if (!chosen) return;
  const { select: block, tab, field, problemLine } = chosen.dataset;
  byId("dialog").close();
  await choose(block);
  if (tab) showTab(tab);
  const byKeyboard = event.detail === 0;
  if (field) focusField(`[data-path='["${field}"]']`);
  else if (problemLine)
    focusField(":is(.field, .row):has(> .field__problem), .fields:has(> .note)");
  else if (byKeyboard) focusField("[role=tabpanel]:not([hidden])");
});

function onCard(event, card) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const isBlock = card.dataset.select !== "@";
  const act = (command) => {
    event.preventDefault();
    if (selected() !== card.dataset.select) choose(card.dataset.select);
    command();
  };
  if (step && !event.altKey) {
    event.preventDefault();
    const cards = visible(".card");
    const next = cards[cards.indexOf(card) + step];
    next?.focus();
    if (next) choose(next.dataset.select);
  } else if (!isBlock) return;
  else if (step) act(() => move(step));
  else if (event.key === "ArrowLeft" || event.key === "ArrowRight")
    act(() => collapse(card.parentElement, event.key === "ArrowLeft"));
  else if (event.key === "Delete" || event.key === "Backspace") act(remove);
  else if (event.key === "d" && (event.ctrlKey || event.metaKey)) act(duplicate);
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.defaultPrevented) return;
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (key === "s") event.preventDefault(); // It saves itself.
  if (event.key === "Escape" && event.target.closest("#panel")) cardOf(selected())?.focus();
  if (isTyping(event.target)) return;
  if (key === "z" || key === "y") {
    event.preventDefault();
    takeBack(key === "y" || event.shiftKey ? "redo" : "undo");
  } else if (event.target.matches(".card")) onCard(event, event.target);
});
