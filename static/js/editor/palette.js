// The list of block types: at the side, and under any + button.

import { gapAfter, placeOf } from "./canvas.js";
import { copied, paste, pasteWords } from "./clipboard.js";
import { byId, element, icon, tellFailure } from "./common.js";
import { change, selected, state } from "./draft.js";
import { focusField } from "./panel.js";
import { record } from "./recorder.js";

const palette = document.querySelector(".palette__list");
const chooser = byId("chooser");
let chosenPlace;

const shownIn = (list) => [...list.querySelectorAll(".palette__item:not([hidden])")];

function search(list) {
  const words = list.querySelector("input").value.toLowerCase().split(/\s+/);
  const items = [...list.querySelectorAll("[data-add]")];
  const matching = (text) =>
    items.filter((item) => words.every((word) => text(item).toLowerCase().includes(word)));
  const all = list.querySelector(".palette__all");
  // What a block does is only searched when no name or keyword matches.
  const named = matching(({ textContent, dataset }) =>
    [textContent, dataset.add, dataset.keywords].join(" "),
  );
  let found = named.length ? named : matching((item) => `${item.textContent} ${item.title}`);
  all.hidden = words.some(Boolean);
  if (!all.hidden && all.ariaExpanded === "false")
    found = items.filter((item) => "common" in item.dataset);
  for (const item of items) item.hidden = !found.includes(item);
  for (const section of list.querySelectorAll("section")) section.hidden = !shownIn(section).length;
  list.querySelector(".palette__none").hidden = found.length > 0;
}

function toggleAll(button) {
  const showsAll = button.ariaExpanded === "false";
  button.ariaExpanded = String(showsAll);
  button.textContent = showsAll ? "Show only common blocks" : "Show all blocks";
  search(button.closest(".palette__list"));
}

/** One with the words in its name goes before one that only has them as keywords. */
function bestMatch(list) {
  const typed = list.querySelector("input").value.trim().toLowerCase();
  const found = shownIn(list).filter((item) => item.dataset.add);
  return found.find((item) => item.textContent.toLowerCase().includes(typed)) ?? found[0];
}

function openChooser(button) {
  chosenPlace = placeOf(button.closest(".gap"));
  const list = palette.cloneNode(true);
  const input = list.querySelector("input");
  input.value = "";
  input.nextElementSibling.textContent = "Esc";
  if (copied()) {
    input.parentElement.after(
      element("button", { className: "palette__item" }, icon("clipboard-paste"), pasteWords()),
    );
  }
  input.parentElement.after(
    element(
      "button",
      { className: "palette__item", name: "record" },
      icon("circle-dot"),
      "Record from here",
    ),
  );
  search(list);
  chooser.replaceChildren(list);
  chooser.showModal();
  input.focus();
  const box = button.getBoundingClientRect();
  chooser.style.left = `${Math.max(8, Math.min(box.left + box.width / 2 + 20, innerWidth - chooser.offsetWidth - 8))}px`;
  chooser.style.top = `${Math.max(8, Math.min(box.top - 16, innerHeight - chooser.offsetHeight - 8))}px`;
}

async function add(item) {
  if (!state.canvas) return;
  const place = chooser.open ? chosenPlace : placeOf(gapAfter(selected()));
  chooser.close();
  if (item.name === "record") return record(place).catch(tellFailure);
  if (!item.dataset.add) return paste(copied(), place);
  palette.querySelector("input").value = "";
  search(palette);
  const { made } = await change({ op: "add", block_type: item.dataset.add, place });
  if (made === selected()) focusField("#pane-settings");
}

document.addEventListener("click", ({ target }) => {
  const [plus, item] = [target.closest(".add, .empty-slot"), target.closest(".palette__item")];
  if (plus) openChooser(plus);
  else if (item) add(item);
  else if (target.matches(".palette__all")) toggleAll(target);
  else if (target === chooser) chooser.close();
});

document.addEventListener("input", ({ target }) => {
  const list = target.closest(".palette__list");
  if (list) search(list);
});

document.addEventListener("keydown", (event) => {
  const list = event.target.closest(".palette__list");
  if (!list) return;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const stops = [list.querySelector("input"), ...shownIn(list)];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === stops[0]) bestMatch(list)?.click();
  else if (event.key === "Escape" && chooser.open) chooser.close();
  else return;
  event.preventDefault();
});

search(palette);
