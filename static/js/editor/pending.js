// Shows the changes that the server has not answered yet, such as those made offline.

import { cardOf } from "./canvas.js";
import { byId, element } from "./common.js";
import { onState } from "./draft.js";
import { fieldOf } from "./panel.js";

function gapAt(place) {
  const home = JSON.stringify([place.owner, place.path]);
  const list = [...byId("stage").querySelectorAll(".flow")].find((it) => {
    const { owner, path } = JSON.parse(it.dataset.place);
    return JSON.stringify([owner, path]) === home;
  });
  const gaps = [...(list?.querySelectorAll(":scope > .gap") ?? [])];
  return gaps.find((gap) => gap.dataset.before === place.before) ?? gaps.at(-1);
}

function standIn(name, words) {
  const titles = element(
    "span",
    { className: "titles" },
    element("b", {}, name),
    element("small", {}, words),
  );
  return element("div", { className: "pending" }, titles);
}

const showIn = (gap, name, words) => gap?.append(standIn(name, words));

function showRow(block, path) {
  const button = [...byId("panel").querySelectorAll(".add-row")].find((it) => {
    const field = fieldOf(it);
    return field.block === block && JSON.stringify(field.path) === JSON.stringify(path);
  });
  if (!button) return;
  const name = button.textContent.replace(/^Add( an?)?/, "New");
  const row = standIn(name, "You can fill it in once it is saved");
  row.classList.add("pending--row");
  button.before(row);
}

function showPending({ op, block, path, place, block_type: type }) {
  const card = cardOf(block);
  const name = card?.querySelector("b").textContent;
  if (op === "add") {
    const item = document.querySelector(`[data-add="${CSS.escape(type)}"]`);
    showIn(gapAt(place), item?.textContent ?? type, "Added once it is saved");
  } else if (op === "paste") showIn(gapAt(place), "What you pasted", "Added once it is saved");
  else if (op === "add_row") showRow(block, path);
  else if (op === "duplicate" && card)
    showIn(card.closest("li").nextElementSibling, name, "Copied once it is saved");
  else if (op === "move" && card) showIn(gapAt(place), name, "Moved here once it is saved");
  if (op === "move" || op === "delete") card?.closest("li").classList.add("is-leaving");
}

document.addEventListener("change-waits", ({ detail }) => showPending(detail));

onState(() => {
  for (const shown of document.querySelectorAll(".pending")) shown.remove();
  for (const item of document.querySelectorAll(".is-leaving")) item.classList.remove("is-leaving");
});
