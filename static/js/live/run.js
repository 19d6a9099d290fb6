// The run page's live view, in which a person may take the browser over.

import "./browser.js";

document.addEventListener("told", ({ target, detail }) => {
  const note = target.querySelector("[data-note]");
  Object.assign(note, {
    textContent: detail.note,
    className: `note note--${detail.tone}`,
    hidden: false,
  });
});

document.addEventListener("standing", ({ target, detail }) => {
  target.toggleAttribute("data-is-mine", detail.drives);
  if (!detail.drives) target.querySelector("[data-note]").hidden = true;
});
