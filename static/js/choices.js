// A dialog that offers what a connection really has: its folders, files, sheets or tables.

import { ask } from "./request.js";

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (words, className, onclick) =>
  make("button", { type: "button", className: `button ${className}`, onclick }, words);

async function load(query) {
  try {
    return await (await ask(`/choices/?${new URLSearchParams(query)}`, { seconds: 90 })).json();
  } catch {
    return { choices: [], problem: "The server did not answer. Try again, or type it." };
  }
}

/** The chosen text, or null. `fields` are what the form holds, with its `connection`. */
export function choose(what, fields) {
  const dialog = make("dialog", { className: "browse", ariaLabel: `Choose from the ${what}` });
  let chosen = null;
  const end = (value) => {
    chosen = value;
    dialog.close();
  };

  async function show(folder) {
    const heading = make("h2", {}, [fields.connection || "Tables", folder].join(" / "));
    const footer = make("footer", { className: "cluster" });
    footer.append(button("Cancel", "push", () => end(null)));
    dialog.replaceChildren(heading, make("p", { className: "muted" }, "Looking…"), footer);
    const { choices, problem } = await load({ ...fields, what, typed: folder });
    const list = make("div", { className: "browse__list" });
    if (folder) list.append(button("Up", "", () => show(folder.replace(/[^/]*\/$/, ""))));
    for (const path of choices) {
      const words = path.startsWith(folder) ? path.slice(folder.length) : path;
      list.append(button(words, "button--quiet", () => (path.endsWith("/") ? show : end)(path)));
    }
    if (problem || !choices.length)
      list.append(make("p", { className: "muted" }, problem || `No ${what} here.`));
    if (what === "folders" && !(problem && !choices.length))
      footer.append(button("Choose this folder", "button--primary", () => end(folder || "/")));
    dialog.replaceChildren(heading, list, footer);
    dialog.querySelector("button").focus();
  }

  document.body.append(dialog);
  show("");
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(chosen);
    });
  });
}
