// The flow on the canvas: selecting, collapsing and zooming, and the places between blocks.

import { addresses, byId, morph, onAction } from "./common.js";
import { change, onState, selected } from "./draft.js";

const stage = byId("stage");
const foldsKey = `blockwright:collapsed:${addresses.workflow}`;
const collapsed = new Set(JSON.parse(localStorage[foldsKey] ?? "[]"));
const ZOOMS = [0.25, 0.35, 0.5, 0.65, 0.8, 0.9, 1, 1.15, 1.3, 1.5];
const SMALLEST_READABLE = 0.65;
let statuses = {};
let drawn;
let zoom = 1;
let isZoomChosen = false;

export const cardOf = (block) =>
  stage.querySelector(`.card[data-select="${CSS.escape(block ?? "")}"]`);
export const visible = (selector) =>
  [...stage.querySelectorAll(selector)].filter((it) => !it.closest(".is-collapsed > div"));
export const placeOf = (gap) => ({
  ...JSON.parse(gap.parentElement.dataset.place),
  before: gap.dataset.before ?? null,
});

/** The gap after a block or, with none, at the end of the main flow. */
export function gapAfter(block) {
  return (
    cardOf(block)?.closest("li")?.nextElementSibling ??
    stage.querySelector(".stage__main > .flow > .gap:last-child")
  );
}

export function gapInEmptyLoop(block) {
  const loop = cardOf(block)?.dataset.blockType === "for_loop" && cardOf(block).closest("li");
  return loop && loop.querySelectorAll(".card").length === 1 ? loop.querySelector(".gap") : null;
}

/** `cards` maps a label to the HTML of its status in the current test. */
export function showStatuses(cards) {
  statuses = cards;
  for (const card of stage.querySelectorAll(".card[data-label]")) {
    const [slot, html] = [
      card.querySelector(".card__status"),
      Object.hasOwn(cards, card.dataset.label) ? cards[card.dataset.label] : "",
    ];
    if (html !== (slot.firstChild ? slot.shown : "")) slot.innerHTML = slot.shown = html;
  }
}

export function markSelected() {
  stage.querySelector("[aria-current]")?.removeAttribute("aria-current");
  cardOf(selected())?.setAttribute("aria-current", "true");
}

export function collapse(item, isCollapsed) {
  const fold = item.querySelector(":scope > .fold");
  if (!fold) return;
  item.classList.toggle("is-collapsed", isCollapsed);
  fold.ariaExpanded = String(!isCollapsed);
  collapsed[isCollapsed ? "add" : "delete"](item.id);
  localStorage[foldsKey] = JSON.stringify([...collapsed]);
}

export function reveal(block) {
  const card = cardOf(block);
  const hider = () => card?.closest(".is-collapsed > div");
  for (let hiding = hider(); hiding; hiding = hider()) collapse(hiding.parentElement, false);
  card?.scrollIntoView({ block: "nearest", inline: "nearest" });
  return card;
}

/** Until someone zooms, a wide flow shrinks to fit between the palette and the settings. */
function fitWidth() {
  if (isZoomChosen || !stage.offsetWidth) return;
  const fits =
    (zoom * (stage.parentElement.clientWidth - 40)) / stage.getBoundingClientRect().width;
  setZoom(Math.min(1, Math.max(SMALLEST_READABLE, Math.floor(fits * 20) / 20)));
}

function zoomTo(factor) {
  isZoomChosen = true;
  setZoom(factor);
}

function setZoom(factor) {
  zoom = Math.min(Math.max(factor, ZOOMS[0]), ZOOMS.at(-1));
  stage.style.zoom = zoom;
  byId("zoom").textContent = `${Math.round(zoom * 100)}%`;
}

onState((state) => {
  byId("unreadable").hidden = Boolean(state.canvas);
  stage.inert = !state.canvas;
  if (state.canvas && (state.canvas !== drawn || state.refused)) {
    drawn = state.canvas;
    morph(stage, drawn, { keepsTyping: !state.refused });
    for (const id of collapsed) if (byId(id)) collapse(byId(id), true);
    showStatuses(statuses);
    fitWidth();
  }
  markSelected();
  if (state.made) reveal(state.made);
});

onAction({
  "zoom-in": () => zoomTo(ZOOMS.find((it) => it > zoom) ?? zoom),
  "zoom-out": () => zoomTo(ZOOMS.findLast((it) => it < zoom) ?? zoom),
  "zoom-reset": () => zoomTo(1),
  "zoom-fit"() {
    const [size, room] = [stage.getBoundingClientRect(), stage.parentElement];
    zoomTo(
      Math.min(
        1,
        (zoom * (room.clientWidth - 48)) / size.width,
        (zoom * (room.clientHeight - 48)) / size.height,
      ),
    );
  },
  async "add-subflow"() {
    await change({ op: "name_subflow" });
    const name = [...stage.querySelectorAll("[data-subflow]")].at(-1);
    name?.focus();
    name?.select();
  },
  "add-finally": () => change({ op: "set", block: "@", path: ["finally_blocks"], value: [] }),
});

stage.addEventListener("click", (event) => {
  const fold = event.target.closest(".fold");
  if (fold) collapse(fold.parentElement, fold.ariaExpanded === "true");
  const path = event.target.closest("[data-remove]")?.dataset.remove;
  if (path) change({ op: "unset", block: "@", path: JSON.parse(path) });
});

stage.addEventListener("change", ({ target }) => {
  change({ op: "name_subflow", old: target.dataset.subflow, name: target.value });
});

stage.parentElement.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo(zoom * (event.deltaY > 0 ? 0.95 : 1.05));
});

new ResizeObserver(() => requestAnimationFrame(fitWidth)).observe(stage.parentElement);
