// The data picker and the preview, which open under the field that is being written.

import { addresses, ask, byId, debounced, element, tellFailure } from "./common.js";
import { savedNow, state } from "./draft.js";
import { viewOf } from "./text-field.js";

const panel = byId("panel");
const PICKABLE = ".text-field[data-picks]";
const NAMES_A_PATH = /(?<![a-z])(path|folder|directory)("\]|\.output)?$/i;
let picker;
let preview;
let previewed;

const extrasOf = (host) => host.parentElement.nextElementSibling;
const fieldOfPicker = () => picker.parentElement.previousElementSibling.firstElementChild;
const fromHtml = (html) => element("div", { innerHTML: html }).firstElementChild;
const rows = () =>
  [...picker.querySelectorAll("[role=treeitem]")].filter((item) => item.checkVisibility());

async function dataInSight(field = "") {
  await savedNow();
  return (await ask(addresses.data, { block: state.selected, field })).json();
}

async function open(host) {
  const [field] = JSON.parse(host.closest("[data-path]").dataset.path);
  const { tree } = await dataInSight(field);
  close();
  picker = fromHtml(tree);
  extrasOf(host).prepend(picker);
  picker.querySelectorAll("[role=treeitem]").forEach((item, index) => {
    item.id = `data-${index}`;
  });
  picker.querySelector("input").focus({ preventScroll: true });
  picker.scrollIntoView({ block: "nearest" });
}

function close() {
  picker?.remove();
  picker = undefined;
}

/** Past the site's name, data is one value of an address, in which & ? and # must not count. */
function isOneValueOfAddress(host) {
  const { doc, selection } = viewOf(host).state;
  const before = doc.sliceString(0, selection.main.from).replace(/\{\{.*?\}\}/g, "x");
  return "address" in host.dataset && /[/?#]/.test(before.replace(/^\w+:\/\//, ""));
}

/** The slash of "A/B GmbH" must not make a folder, but those of a whole path must. */
function isOneLevelOfPath(host, expression) {
  const { doc, selection } = viewOf(host).state;
  const isAllOfIt = selection.main.to - selection.main.from === doc.length;
  if (!host.dataset.pathOf || (host.dataset.pathOf === "file" && isAllOfIt)) return false;
  return !NAMES_A_PATH.test(expression);
}

function encodedFor(host, expression) {
  const operand = expression.includes(" + ") ? `(${expression})` : expression;
  if (isOneValueOfAddress(host)) return `${operand} | urlencode`;
  return isOneLevelOfPath(host, expression) ? `${operand} | safe_name` : expression;
}

function pick(item) {
  if (!item.dataset.expression) return toggle(item);
  const host = fieldOfPicker();
  const view = viewOf(host);
  // After `$ ` the field is one expression, and a list or a file is the field's whole value.
  const text = view.state.doc.toString().startsWith("$ ")
    ? item.dataset.expression
    : `{{ ${encodedFor(host, item.dataset.expression)} }}`;
  if ("opensPicker" in host.dataset)
    view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  view.dispatch(
    view.state.replaceSelection(
      "opensPicker" in host.dataset ? `{{ ${item.dataset.expression} }}` : text,
    ),
  );
  close();
  view.focus();
}

function toggle(item, isOpen = item.ariaExpanded === "false") {
  if (item.ariaExpanded) item.ariaExpanded = String(isOpen);
}

function highlight(item) {
  picker.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  item?.setAttribute("aria-selected", "true");
  picker.querySelector("input").setAttribute("aria-activedescendant", item?.id ?? "");
  item?.firstElementChild.scrollIntoView({ block: "nearest" });
}

function search(query) {
  const matches = (item) =>
    item.firstElementChild.textContent.toLowerCase().includes(query.toLowerCase().trim());
  // Innermost first, so that an item knows whether anything in it is shown.
  for (const item of [...picker.querySelectorAll("[role=treeitem]")].reverse()) {
    const holdsMatch = Boolean(item.querySelector("[role=treeitem]:not([hidden])"));
    item.hidden = !holdsMatch && !matches(item);
    toggle(item, holdsMatch && query !== "");
  }
  highlight(query ? rows().find(matches) : undefined);
}

function onKey(event) {
  const [items, current] = [rows(), picker.querySelector("[aria-selected]")];
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (step) highlight(items.at((items.indexOf(current) + step) % items.length));
  else if (current && (event.key === "ArrowRight" || event.key === "ArrowLeft"))
    toggle(current, event.key === "ArrowRight");
  else if (current && event.key === "Enter") pick(current);
  else if (event.key === "Escape") {
    viewOf(fieldOfPicker()).focus();
    close();
  } else return;
  event.preventDefault();
}

const showPreview = debounced(async (host) => {
  const text = viewOf(host)?.state.doc.toString() ?? "";
  const isDynamic = /^\$ |\{\{|\{%/.test(text);
  const asked = Symbol();
  previewed = asked;
  const body = new URLSearchParams({ text });
  const [field] = JSON.parse(host.closest("[data-path]")?.dataset.path ?? '[""]');
  // A preview that cannot be had is simply not shown; the top bar says why.
  const html =
    isDynamic &&
    (await ask(addresses.preview, { block: state.selected, field, body }).then(
      (reply) => reply.text(),
      () => "",
    ));
  if (asked !== previewed) return;
  preview?.remove();
  if (html && host.isConnected) {
    preview = fromHtml(html);
    extrasOf(host).append(preview);
  }
}, 200);

panel.addEventListener("wants-data", ({ target }) => open(target).catch(tellFailure));
panel.addEventListener(
  "text-changed",
  ({ target }) => target.matches(`${PICKABLE}:focus-within`) && showPreview(target),
);
panel.addEventListener("input", ({ target }) => picker?.contains(target) && search(target.value));
panel.addEventListener("keydown", (event) => picker?.contains(event.target) && onKey(event));
panel.addEventListener(
  "focusin",
  ({ target }) => target.closest(PICKABLE) && showPreview(target.closest(PICKABLE)),
);

// On a click and not on losing focus, or the form would shift between press and release.
document.addEventListener("click", ({ target }) => {
  const item = target.closest("[role=treeitem]");
  if (item) return target.closest(".tree__toggle") ? toggle(item) : pick(item);
  if (picker?.contains(target)) return;
  const host = target.closest(".text-control")?.firstElementChild;
  const wasOpenHere = picker?.isConnected && fieldOfPicker() === host;
  const isWaitingForPick =
    host && "opensPicker" in host.dataset && viewOf(host).state.doc.length === 0;
  close();
  if (!wasOpenHere && (target.closest("[data-pick]") || isWaitingForPick))
    open(host).catch(tellFailure);
});
