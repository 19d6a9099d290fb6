// Shows on the canvas the changes that the server has not answered yet, such as those made offline.

import { cardOf } from "./canvas.js";
import { byId, element } from "./common.js";
import { onState } from "./draft.js";

function gapAt(place) {
  const home = JSON.stringify([place.owner, place.path]);
  const list = [...byId("stage").querySelectorAll(".flow")].find((it) => {
    const { owner, path } = JSON.parse(it.dataset.place);
    return JSON.stringify([owner, path]) === home;
  });
  const gaps = [...(list?.querySelectorAll(":scope > .gap") ?? [])];
  return gaps.find((gap) => gap.dataset.before === place.before) ?? gaps.at(-1);
}

function showIn(gap, name, words) {
  const titles = element(
    "span",
    { className: "titles" },
    element("b", {}, name),
    element("small", {}, words),
  );
  gap?.append(element("div", { className: "pending" }, titles));
}

function showPending({ op, block, place, block_type: type }) {
  const card = cardOf(block);
  const name = card?.querySelector("b").textContent;
  if (op === "add") {
    const item = document.querySelector(`[data-add="${CSS.escape(type)}"]`);
    showIn(gapAt(place), item?.textContent ?? type, "Added once it is saved");
  } else if (op === "paste") showIn(gapAt(place), "What you pasted", "Added once it is saved");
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
