// The values of a recording, each with where it comes from, and the offers to change that.

import { byId, element } from "./common.js";
import { change } from "./draft.js";

const MOST_OFFERS = 4;
const FIXED = "fixed";
const DATE_PARTS = { day: /%-?d/, month: /%-?[mbB]/, year: /%[yY]/ };
const VERBS = ["fill", "select", "check", "uncheck", "upload"];

const cellsOf = (item) => (Object.keys(item.cells ?? {}).length ? item.cells : item.values);
const isSameField = (one, other) => JSON.stringify(one.target) === JSON.stringify(other.target);
const shortened = (text) => (text.length > 40 ? `${text.slice(0, 39)}…` : text);

// As whole words: 12 is not in 127.
function holdsWhole(text, value) {
  const escaped = value.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "u").test(text);
}

function fixedValue(action) {
  if (action.secret) return "always the stored secret";
  if (action.appends) return `always adds “${shortened(action.value.trim())}”`;
  if (action.repeats_text) return `replaces each one's own text with “${shortened(action.value)}”`;
  if (action.is_choice) return `always “${shortened(action.called)}”`;
  if (action.do === "upload") return "always the file given at the start";
  if (action.do === "check" || action.do === "uncheck")
    return action.do === "check" ? "always ticked" : "never ticked";
  return `always “${shortened([action.value].flat().join(", "))}”`;
}

function sourceName(column, { parts = [], appends }) {
  if (column && appends) return `Added from the column ${column}`;
  if (!column) return "From the item";
  if (parts.length > 1 && parts[0] === column) return `From the columns ${parts.join(" + ")}`;
  return `From the column ${column}${parts[0] === column ? ", in a fixed text" : ""}`;
}

/** Shows the row that the loop is at, or nothing outside a loop. */
export function showItem(cells) {
  const note = byId("recorder-item");
  note.hidden = !cells;
  const pairs = Object.entries(cells ?? {}).map(([column, cell]) =>
    element("span", {}, column ? `${column}: ` : "", element("b", {}, shortened(cell) || "empty")),
  );
  if (note.dataset.cells !== JSON.stringify(cells))
    note.querySelector("div").replaceChildren(...pairs);
  note.dataset.cells = JSON.stringify(cells);
}

export class RecordedValues {
  #values = []; // {block, action, item}, with no item outside a loop.
  #rowStart = 0; // Where the values begin that "Do this for every row" takes along.
  #given; // The item of the loop around the recording.
  #hasLeftEntries = false; // In a loop over rows that has ended.
  #targets = []; // Of all steps, as text. A row or an address may be one of the item's values.

  noteStep(step, item) {
    if (item && !item.table) this.#given = item;
    const rows = [step, ...(step.actions ?? [])].flatMap(({ target }) => [
      target?.row,
      target?.also,
    ]);
    this.#targets.push(step.url?.replace(/^\w+:\/\/[^/]*/, ""), ...rows);
    this.#draw();
  }

  get hasEnteredItem() {
    return this.#hasLeftEntries || this.#values.some((it) => it.item);
  }

  /** The columns of the loop's item that no recorded step draws on. */
  unusedColumns() {
    const follows = ({ action }, column) =>
      action.column === column ||
      (action.column === action.parts?.[0] && action.parts.includes(column));
    const isUsed = ([column, cell]) =>
      this.#values.some((it) => follows(it, column)) ||
      (cell && this.#targets.some((text) => text && holdsWhole(text, cell)));
    const cells = Object.entries(this.#given ? cellsOf(this.#given) : {});
    return cells
      .filter(([column]) => column)
      .flatMap((it) => (isUsed(it) ? this.#unusedParts(it[0]) : [it[0]]));
  }

  /** Of a date that is entered in parts. A list that shows today's year is easily left alone. */
  #unusedParts(column) {
    const own = this.#values.filter((it) => it.action.column === column);
    const formats = own.map((it) => it.action.date_format);
    const lacking = Object.keys(DATE_PARTS).filter((it) => !DATE_PARTS[it].test(formats.join()));
    const isInParts = formats.every(Boolean) && lacking.length < Object.keys(DATE_PARTS).length;
    return isInParts ? lacking.map((part) => `the ${part} of ${column}`) : [];
  }

  add(block, action, item) {
    if ((action.secret && !item) || !(VERBS.includes(action.do) || action.is_choice)) return;
    const earlier = this.#values.findIndex(
      (it) => it.block === block && isSameField(it.action, action),
    );
    if (earlier < 0) this.#values.push({ block, action, item });
    else this.#values[earlier] = { block, action, item };
    this.#draw();
  }

  relabel(old, label) {
    for (const value of this.#values) if (value.block === old) value.block = label;
  }

  beginRow() {
    this.#rowStart = this.#values.length;
  }

  /** As the draft does it: what equals or holds one of the row's own values now follows it. */
  repeatFor(row) {
    const [[keyColumn, key]] = Object.entries(row.values);
    for (const value of this.#values.slice(this.#rowStart)) {
      const text = value.action.is_choice ? value.action.called : String(value.action.value);
      const whole = Object.keys(row.values).find((column) => row.values[column] === text);
      const holdsKey = key.length > 2 && holdsWhole(text, key);
      const column = whole ?? (holdsKey ? keyColumn : null);
      const parts = holdsKey && !whole ? [keyColumn] : [];
      value.action = { ...value.action, column, parts, is_fixed: column === null };
      value.item = row;
    }
    this.#draw();
  }

  endLoop() {
    this.#hasLeftEntries = this.hasEnteredItem;
    this.#values = this.#values.filter((it) => !it.item);
    this.#draw();
  }

  /** The pane may have closed while a step was on its way. */
  #draw() {
    const [sources, offers] = [byId("recorder-values"), byId("recorder-typed")];
    if (!sources) return;
    const inLoop = this.#values.filter((it) => it.item);
    sources.replaceChildren(...inLoop.map((value) => this.#sourceOf(value)));
    sources.hidden = !inLoop.length;
    const unused = this.unusedColumns();
    byId("recorder-unused").hidden = !unused.length;
    byId("recorder-unused").querySelector("b").textContent = unused.join(", ");
    const isAskable = ({ action }) =>
      ["fill", "select"].includes(action.do) && typeof action.value === "string" && action.value;
    const fixed = this.#values.filter((it) => isAskable(it) && it.action.column === null);
    for (const old of offers.querySelectorAll("button")) old.remove();
    offers.append(...fixed.slice(-MOST_OFFERS).map((value) => this.#offerFor(value)));
    offers.hidden = !fixed.length;
  }

  #sourceOf(value) {
    const { action, item } = value;
    const columns = Object.keys(cellsOf(item));
    const option = (text, key) => element("option", { value: key }, text);
    const list = element(
      "select",
      {},
      option(`Fixed: ${fixedValue(action)}`, FIXED),
      ...columns.map((column, x) => option(sourceName(column, action), x)),
    );
    list.value = action.column === null ? FIXED : String(columns.indexOf(action.column));
    list.addEventListener("change", async () => {
      const column = list.value === FIXED ? null : columns[Number(list.value)];
      const { refused } = await change({ op: "follow", block: value.block, action, column, item });
      if (!refused)
        value.action = { ...action, column, is_fixed: column === null, is_guess: false };
      this.#draw();
    });
    const className = `recorder__value${action.column === null || action.is_guess ? " recorder__value--fixed" : ""}`;
    const name = action.is_choice ? `The choice “${action.called}”` : action.called || "Value";
    return element(
      "label",
      { className },
      element("span", {}, name, action.is_guess ? ": is this right?" : ""),
      list,
    );
  }

  #offerFor(value) {
    const { action } = value;
    const title = `Make “${action.value}” a parameter`;
    const offer = element(
      "button",
      { className: "button button--sm", title },
      action.called || action.value,
    );
    offer.addEventListener("click", () => {
      this.#values = this.#values.filter((it) => it !== value);
      this.#draw();
      change({ op: "ask_for", block: value.block, action });
    });
    return offer;
  }
}
