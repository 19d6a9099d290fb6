// The settings form. The server makes it; this turns what is done in it into changes.

import { byId, morph } from "./common.js";
import { change, hold, onState, selection, state } from "./draft.js";
import { mountTextFields, viewOf } from "./text-field.js";

const panel = byId("panel");
const CONTROLS = ".cm-content, input, select:not([hidden]), .add-row";
let shownFor;
let tab;

/** The block and the path of the field that a control is in. */
export function fieldOf(control) {
  return {
    block: control.closest("[data-block]").dataset.block,
    path: JSON.parse(control.closest("[data-path]").dataset.path),
  };
}

function type(control, value, read) {
  change({ op: "set", ...fieldOf(control), value, read }, true);
}

/** A name changes only when it is complete, because its uses follow it. */
function naming(input) {
  const { block, path } = fieldOf(input);
  return input.dataset.names === "label"
    ? { op: "rename", block, name: input.value }
    : { op: "name_row", block, path, name: input.value };
}

export function showTab(name) {
  tab = byId(`tab-${name}`) ? name : "settings";
  for (const button of panel.querySelectorAll("[role=tab]")) {
    const isChosen = button.dataset.tab === tab;
    button.ariaSelected = String(isChosen);
    button.tabIndex = isChosen ? 0 : -1;
    byId(button.getAttribute("aria-controls")).hidden = !isChosen;
  }
  panel.dispatchEvent(new CustomEvent("tab-shown", { detail: tab }));
}

/** Focus the first control of what `selector` finds, wherever it is folded away. */
export function focusField(selector, { selectsText = false } = {}) {
  const field = typeof selector === "string" ? panel.querySelector(selector) : selector;
  if (!field) return;
  showTab(field.closest("[role=tabpanel]").id.replace("pane-", ""));
  const closedFold = () => field.closest("details:not([open])");
  for (let fold = closedFold(); fold; fold = closedFold()) fold.open = true;
  const control = field.querySelector(CONTROLS);
  const view = viewOf(control);
  (view ?? control)?.focus();
  if (selectsText && view) view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  else if (selectsText) control?.select?.();
  control?.scrollIntoView({ block: "nearest" });
}

/** The form of one block must never stand beside the selected card of another. */
function hideIfStale() {
  const isStale = shownFor !== selection();
  panel.classList.toggle("is-stale", isStale);
  byId("panel-waits").hidden = !isStale || !selection();
}

document.addEventListener("selection-changed", hideIfStale);

onState((_, keepsTyping) => {
  const shown = state.selected === "@" ? "@" : (state.ids[state.selected] ?? null);
  const isSame = shown === shownFor;
  const typedIn = panel.querySelector("[data-names].is-typed-in");
  const name = typedIn?.value;
  if (isSame) morph(panel, state.panel, { keepsTyping });
  else panel.innerHTML = state.panel;
  if (typedIn?.isConnected) {
    if (typedIn.value !== name) typedIn.value = name;
    typedIn.classList.add("is-typed-in");
    hold(naming(typedIn));
  } else if (typedIn) hold(null);
  shownFor = shown;
  panel.classList.toggle("is-empty", !shownFor);
  hideIfStale();
  mountTextFields(panel, type, keepsTyping);
  showTab(isSame || (tab === "test" && !state.made) ? tab : "settings");
});

function finishNaming(input) {
  if (!input.matches("[data-names].is-typed-in")) return;
  input.classList.remove("is-typed-in");
  hold(null);
  change(naming(input));
}

panel.addEventListener("focusout", ({ target }) => finishNaming(target));

panel.addEventListener("input", ({ target }) => {
  const seconds = target.closest("[data-seconds]");
  if (seconds) {
    const [amount, unit] = seconds.children;
    type(
      target,
      amount.value && String(Number((amount.value * unit.value).toPrecision(12))),
      "number",
    );
  } else if (target.dataset.names) {
    target.classList.add("is-typed-in");
    hold(naming(target));
  } else if (target.matches("input[data-read]")) type(target, target.value, target.dataset.read);
});

panel.addEventListener("change", ({ target }) => {
  if (!target.closest("[data-path]") || target.closest("[data-seconds], [data-columns], .extras"))
    return;
  const field = fieldOf(target);
  const names = target.closest("[data-names-chosen]");
  if (target.dataset.names) finishNaming(target);
  else if (names) {
    const chosen = [...names.querySelectorAll(":checked")].map((box) => box.value);
    change({ op: "set", ...field, value: chosen.length ? chosen : null });
  } else if (target.type === "checkbox")
    change({
      op: "set",
      ...field,
      value: JSON.parse(target.dataset[target.checked ? "on" : "off"]),
    });
  else if (target.matches("select"))
    change({ op: "set", ...field, value: JSON.parse(target.value) });
});

// What was typed begins the list. An empty item follows, or it would show as one text again.
function withTyped(value, holder) {
  const input = holder.querySelector(":scope > input[data-read]");
  const view = viewOf(holder.querySelector(":scope > .text-control > .text-field"));
  const text = input?.value ?? view?.state.doc.toString();
  if (!Array.isArray(value) || !text) return value;
  return [...(value.length ? value : [text]), ""];
}

/** At once, since the server's answer may be long in coming. False if it is the first already. */
function showMovedUp(row) {
  const rows = [...row.parentElement.querySelectorAll(":scope > .row:not([inert])")];
  const above = rows[rows.indexOf(row) - 1];
  if (above) row.after(above); // Moving the row itself would take the focus from its button.
  return Boolean(above);
}

panel.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  if (target.matches("[data-focuses]")) return focusField(target.closest(".field"));
  if (button?.dataset.tab) return showTab(button.dataset.tab);
  if (!button?.closest("[data-path]")) return;
  const { becomes, row, newRow, named, done } = button.dataset;
  const [field, holder] = [fieldOf(button), button.closest("[data-path]")];
  if (becomes) change({ op: "set", ...field, value: withTyped(JSON.parse(becomes), holder) });
  else if (done) change({ op: "tick_off", block: field.block, path: ["todo", Number(done)] });
  else if (row === "up") {
    if (showMovedUp(holder)) change({ op: "move_row", ...field, by: -1 });
  } else if (row === "remove") {
    holder.parentElement.querySelector(":scope > .add-row")?.focus({ preventScroll: true });
    holder.inert = true;
    change({ op: "unset", ...field });
  } else if (newRow) {
    if (button.ariaBusy) return; // Its row is on its way.
    button.ariaBusy = "true";
    await change({
      op: "add_row",
      ...field,
      value: JSON.parse(newRow),
      named: named !== undefined,
    });
    button.ariaBusy = null;
    if (document.activeElement === button)
      focusField([...holder.querySelectorAll(":scope > .row")].at(-1), { selectsText: true });
  }
});

panel.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.target.role !== "tab") return;
  const tabs = [...panel.querySelectorAll("[role=tab]")];
  const next = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
  showTab(next.dataset.tab);
  next.focus();
});
