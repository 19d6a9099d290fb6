// Puts a recording's steps into the draft, one after another, and makes its offers.

import { byId } from "./common.js";
import { change } from "./draft.js";
import { RecordedValues } from "./recorded-values.js";

const PICTURE_FIRST_MS = 250; // Changing the draft would hold up the picture of what the click did.

export class Recording {
  #browser;
  #outside; // Where the recording began.
  #place; // Where the next step goes: there, or inside the loop over rows.
  #last = null; // The block that the last step made.
  #row = null; // {first, row}: the latest table row used, and the block that began with it.
  #done = Promise.resolve();
  #count = 0;
  #endsInEntry = false;
  #values = new RecordedValues();

  constructor(browser, place) {
    this.#browser = browser;
    this.#outside = this.#place = place;
  }

  /** Each change needs the answer to the one before it. */
  hear({ step, item, repeats }) {
    const due = new Promise((resolve) => setTimeout(resolve, PICTURE_FIRST_MS));
    this.#done = Promise.all([this.#done, due]).then(() =>
      step ? this.#add(step, item) : repeats ? this.#beginLoop() : this.#endLoop(),
    );
  }

  /** The worker answers in turn with its steps, so that none lands on the wrong side of the loop. */
  repeat(isOn) {
    this.#show("row", false);
    this.#browser.send({ do: "repeat", number: Number(isOn) });
  }

  async hasSteps() {
    await this.#done;
    return this.#count > 0;
  }

  /** What to know before the first run. */
  cautions() {
    const unused = this.#values.unusedColumns().join(", ");
    return [
      unused && `None of them uses ${unused}.`,
      this.#endsInEntry &&
        "The last one only enters a value. If that must be saved, record the click that saves it.",
      this.#values.hasEnteredItem &&
        !this.#endsInEntry &&
        "What you saved for that row is on the site: a run of that row would enter it again.",
    ].filter(Boolean);
  }

  async #add(step, item) {
    const before = this.#last;
    const { made } = await change({ op: "record", step, item, place: this.#place, after: before });
    this.#count++;
    if (!step.did.startsWith("leave")) this.#endsInEntry = step.actions?.at(-1).do === "fill";
    this.#last = made ?? null;
    // A download gives its block a new label.
    if (step.did === "download" && made) this.#relabel(before, made);
    if (step.did === "sign_in") this.#show("practice", false);
    if (step.is_same_row && this.#row) this.#row.row = step.row;
    else if (step.row && made) {
      this.#row = { first: made, row: step.row };
      this.#values.beginRow();
      const [key] = Object.values(step.row.values);
      this.#show("row", true)
        ?.querySelector("span")
        .replaceChildren(`That was in the row “${key}”, one of ${step.row.count}.`);
    }
    if (step.did === "leave_row") this.#show("row", false);
    this.#values.noteStep(step, item);
    for (const action of step.actions ?? (step.action ? [step.action] : []))
      if (made) this.#values.add(made, action, item);
  }

  #relabel(old, label) {
    if (this.#row?.first === old) this.#row.first = label;
    this.#values.relabel(old, label);
  }

  async #beginLoop() {
    const { made } = await change({ op: "repeat_for_rows", ...this.#row, place: this.#outside });
    if (!made) return this.repeat(false);
    this.#place = { owner: made, path: ["loop_blocks"] };
    this.#show("loop", true);
    this.#values.repeatFor(this.#row.row);
  }

  #endLoop() {
    [this.#place, this.#last] = [this.#outside, null];
    this.#show("loop", false);
    this.#values.endLoop();
  }

  /** The pane may have closed while a step was on its way. */
  #show(name, isShown) {
    const note = byId(`recorder-${name}`);
    if (note) note.hidden = !isShown;
    return note;
  }
}
