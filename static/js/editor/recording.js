// Puts a recording's steps into the draft, one after another, and makes its offers.

import { byId, element } from "./common.js";
import { change } from "./draft.js";

const MOST_OFFERS = 4;
const PICTURE_FIRST_MS = 250; // Changing the draft would hold up the picture of what the click did.

export class Recording {
  #browser;
  #outside; // Where the recording began.
  #place; // Where the next step goes: there, or inside the loop over rows.
  #last = null; // The block that the last step made.
  #row = null; // {first, row}: the latest table row used, and the block that began with it.
  #done = Promise.resolve();
  #count = 0;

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

  async #add(step, item) {
    const before = this.#last;
    const { made } = await change({ op: "record", step, item, place: this.#place, after: before });
    this.#count++;
    this.#last = made ?? null;
    // A download gives its block a new label.
    if (step.did === "download" && made) this.#relabel(before, made);
    if (step.did === "sign_in") this.#show("practice", false);
    if (step.row && made) {
      this.#row = { first: made, row: step.row };
      const [key] = Object.values(step.row.values);
      this.#show("row", true)
        ?.querySelector("span")
        .replaceChildren(`That was in the row “${key}”, one of ${step.row.count}.`);
    }
    for (const action of step.actions ?? [])
      if (action.do === "fill" && action.value && made) this.#offerParameter(made, action);
  }

  #relabel(old, label) {
    if (this.#row?.first === old) this.#row.first = label;
    for (const offer of byId("recorder-typed")?.querySelectorAll("button") ?? [])
      if (offer.block === old) offer.block = label;
  }

  async #beginLoop() {
    const { made } = await change({ op: "repeat_for_rows", ...this.#row, place: this.#outside });
    if (!made) return this.repeat(false);
    this.#place = { owner: made, path: ["loop_blocks"] };
    this.#show("loop", true);
  }

  #endLoop() {
    [this.#place, this.#last] = [this.#outside, null];
    this.#show("loop", false);
  }

  #offerParameter(block, action) {
    const offers = this.#show("typed", true);
    if (!offers) return;
    const name = action.called || action.value;
    const others = [...offers.querySelectorAll("button")].filter((it) => it.textContent !== name);
    const offer = element(
      "button",
      { className: "button button--sm", block, title: `Make “${action.value}” a parameter` },
      name,
    );
    offer.addEventListener("click", () => {
      offer.remove();
      offers.hidden = !offers.querySelector("button");
      change({ op: "ask_for", block: offer.block, action });
    });
    for (const old of offers.querySelectorAll("button")) old.remove();
    offers.append(...[...others, offer].slice(-MOST_OFFERS));
  }

  /** The pane may have closed while a step was on its way. */
  #show(name, isShown) {
    const note = byId(`recorder-${name}`);
    if (note) note.hidden = !isShown;
    return note;
  }
}
