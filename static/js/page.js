// What every page does: tells the server the time zone, closes menus, asks before deleting.

import { randomId } from "./random-id.js";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
// biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS, and not every server has it.
document.cookie = `blockwright_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

document.addEventListener("click", (event) => {
  closeMenus(event.target.closest("details.menu"));
  event.target.closest("[data-dismiss]")?.parentElement.remove();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-preset]");
  for (const [name, value] of Object.entries(JSON.parse(button?.dataset.preset ?? "{}"))) {
    const field = button.form.elements[name];
    if (!field.disabled) field.value = value;
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus();
  const isTyping = event.target.closest("input, textarea, select, [contenteditable]");
  const search = document.querySelector("[data-search]");
  if (event.key === "/" && search && !isTyping) {
    event.preventDefault();
    search.focus();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The browser cannot point at a wrong field that is folded away, and would just do nothing.
document.addEventListener(
  "invalid",
  (event) => {
    for (const fold of document.querySelectorAll("details"))
      if (fold.contains(event.target)) fold.open = true;
  },
  { capture: true },
);

// The server would settle the repeat, but its answer could replace a page that is shown only once.
document.addEventListener("click", (event) => {
  const isSecondClick = event.detail > 1;
  if (isSecondClick && event.target.closest("button")?.form?.method === "post")
    event.preventDefault();
});

// Back may fetch a form again, and it is still the showing that was sent: see accounts/repeats.py.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
const earlierShowing = arrival?.type === "back_forward" && history.state?.showing;
const showing = earlierShowing || randomId();
history.replaceState({ showing }, "");

document.addEventListener("formdata", (event) => {
  if (!event.target.matches("[method=post]")) return;
  event.formData.set("form-showing", showing);
  // A form acts in the workspace that it was shown in, also after a switch in another tab.
  const { workspace } = document.body.dataset;
  if (workspace) event.formData.set("form-workspace", workspace);
});

// A live page whose sign-in has lapsed would otherwise just stand still.
document.addEventListener("htmx:responseError", (event) => {
  if (event.detail.xhr.status === 401 && event.detail.elt.closest("[data-live]")) location.reload();
});

// A live update must not disturb the live browser, nor fold what the reader has unfolded.
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) => node.localName !== "live-browser";
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, element) =>
  !(name === "open" && element.matches("details.more, details.menu"));
