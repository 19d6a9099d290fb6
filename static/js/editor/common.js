// Small things that every part of the editor uses: addresses, messages, morphing.

import { SignedOut } from "../request.js";

export { ask, SignedOut } from "../request.js";
export const addresses = document.getElementById("addresses").dataset;
export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function icon(name, size = "") {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("class", size ? `icon icon--${size}` : "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `${addresses.sprite}#${name}`);
  svg.append(use);
  return svg;
}

/** A message at the foot of the page. Only good news goes away by itself. */
export function tell(text, tone = "info") {
  const close = element("button", { className: "push", ariaLabel: "Dismiss" }, icon("x"));
  close.dataset.dismiss = "";
  const note = element("p", { className: `note note--${tone} text` }, text, close);
  document.querySelector(".messages").replaceChildren(note);
  if (tone === "info") setTimeout(() => note.remove(), 5000);
  return note;
}

/** What was said of the last change, such as that undo takes it back, ends with the next. */
export function dismissNews() {
  document.querySelector(".messages > :is(.note--success, .note--info, .is-remark)")?.remove();
}

export function tellFailure(error) {
  const why =
    error instanceof SignedOut
      ? "You have been signed out, or have lost your access. Sign in again in another tab"
      : "The server cannot be reached";
  tell(`${why}, then try again.`, "error");
}

const actions = new Map();

/** Say what buttons with `data-do="name"` do. */
export function onAction(handlers) {
  for (const [name, handler] of Object.entries(handlers)) actions.set(name, handler);
}

document.addEventListener("click", async (event) => {
  const menu = event.target.closest(".menu__items")?.parentElement;
  if (menu) menu.open = false;
  const button = event.target.closest("[data-do]");
  try {
    await actions.get(button?.dataset.do)?.(button);
  } catch (error) {
    tellFailure(error);
  }
});

export function showDialog(html) {
  const dialog = byId("dialog");
  dialog.innerHTML = html;
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("[autofocus], input:not([type=hidden]), select, .button--primary")?.focus();
}

/** Bring `target` up to date, leaving alone focus, what is unfolded and what scripts put there. */
export function morph(target, html, { keepsTyping = true } = {}) {
  Idiomorph.morph(target, html, {
    morphStyle: "innerHTML",
    // That would also keep the old text of a card in focus.
    ignoreActiveValue: keepsTyping && !document.activeElement?.matches(".card"),
    callbacks: {
      beforeNodeMorphed: (old, fresh) =>
        !(keepsTyping && old.matches?.("[data-seconds]:focus-within")) &&
        !(old.matches?.("[data-columns]") && old.id === fresh.id) &&
        !(old.matches?.(".gap, .card") && old.isEqualNode(fresh)),
      beforeNodeRemoved: (node) => !node.parentElement?.matches(".text-field, .extras, #pane-test"),
      beforeAttributeUpdated: (name, node, change) =>
        !(change === "remove" && (name === "open" || node.matches("[role=tab], [role=tabpanel]"))),
    },
  });
}

export const isTyping = (target) =>
  Boolean(target.closest?.("input:not([type=checkbox]), textarea, [contenteditable]"));

export function debounced(work, milliseconds) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds, ...given);
  };
}
