// A field that names a column is a list of the real ones, once they are known. Until then, and for
// a name that is not among them, it is typed.

import { addresses, ask, byId, element } from "./common.js";
import { onState, saved, state } from "./draft.js";
import "./panel.js"; // It draws the form first.

const panel = byId("panel");
const TYPE_ONE = "\n"; // No column is called that.
let columns = [];
let askedFor;

function fill(list) {
  const input = list.nextElementSibling;
  if (input === document.activeElement && (input.value || list.value === TYPE_ONE)) return;
  const hadFocus = input === document.activeElement;
  const names = [...new Set(["", ...columns, input.value])];
  if (String(names) !== list.shown) {
    const options = names.map((value) => element("option", { value }, value || "Column…"));
    list.replaceChildren(...options, element("option", { value: TYPE_ONE }, "Type another…"));
    list.shown = String(names);
  }
  list.value = input.value;
  list.hidden = !columns.length;
  if (hadFocus && !list.hidden) list.focus();
}

const lists = () => [...panel.querySelectorAll("[data-columns]")];

export async function offerColumns() {
  if (!lists().length) return;
  await saved();
  const key = askedFor;
  const answer = await ask(addresses.data, { block: state.selected }).then(
    (reply) => reply.json(),
    () => ({ columns: [] }),
  );
  if (key !== askedFor) return;
  columns = answer.columns;
  lists().forEach(fill);
}

panel.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-columns]")) return;
  const input = target.nextElementSibling;
  if (target.value === TYPE_ONE) {
    target.hidden = true;
    input.focus();
    return input.select();
  }
  input.value = target.value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
});

onState((fresh) => {
  const sources = [...panel.querySelectorAll("[data-opens-picker]")].map((it) => it.dataset.text);
  const key = JSON.stringify([fresh.selected, lists().length > 0, sources]);
  if (key !== askedFor) {
    [askedFor, columns] = [key, []];
    offerColumns();
  }
  lists().forEach(fill);
});
