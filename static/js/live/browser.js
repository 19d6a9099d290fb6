// <live-browser>: shows a worker's browser. Its events are "standing", "view" and "told".

import { ask, SignedOut } from "../request.js";
import { listenForGestures } from "./gestures.js";

const rest = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const percent = (part) => `${part * 100}%`;

class LiveBrowser extends HTMLElement {
  view = {};
  #unsent = [];
  #isSending = false;
  #isStarted = false;
  #drawn = 0;

  connectedCallback() {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.canvas = this.querySelector("canvas");
    this.address = this.querySelector("[name=address]");
    listenForGestures(this);
    this.#follow();
  }

  get isDriven() {
    return this.hasAttribute("data-driven");
  }

  /** Gestures go in order, one request at a time. Moves and scrolls that wait are merged. */
  send(gesture) {
    const last = this.#unsent.at(-1);
    if (gesture.do === last?.do && gesture.do === "wheel")
      gesture.by = gesture.by.map((by, axis) => by + last.by[axis]);
    if (last?.do === "move" ? "x" in gesture : last?.do === "wheel" && gesture.do === "wheel")
      this.#unsent.pop();
    this.#unsent.push(gesture);
    if (!this.#isSending) this.#sendAll();
  }

  tell(note, tone = "error") {
    this.#emit("told", { note, tone });
  }

  async #sendAll() {
    this.#isSending = true;
    while (this.#unsent.length) {
      try {
        const body = JSON.stringify(this.#unsent.splice(0), (_, it) =>
          typeof it === "string" ? it.toWellFormed() : it,
        );
        const { refused } = await (await ask(`${this.dataset.address}gestures/`, { body })).json();
        if (refused && this.isDriven) this.tell(refused);
      } catch {
        this.tell("The server cannot be reached, so what you just did may not have happened.");
      }
    }
    this.#isSending = false;
  }

  async #follow() {
    let [after, drives] = [0, false];
    while (this.isConnected) {
      // Nobody watches a tab in the background. A driver may only be fetching a password.
      if (document.hidden && !drives && !("isKeptOpen" in this.dataset)) {
        await rest(500);
        continue;
      }
      let answer;
      try {
        answer = await (await ask(`${this.dataset.address}?after=${after}`)).json();
      } catch (error) {
        const isOver = error instanceof SignedOut || error.status === 404;
        this.tell(
          isOver
            ? "You can no longer see this browser. Reload the page."
            : "The server cannot be reached. Trying again…",
        );
        if (isOver) return;
        await rest(2000);
        continue;
      }
      drives = answer.drives;
      for (const { id, topic, content } of answer.messages) {
        after = id;
        if (topic === "picture")
          this.#draw(id, content); // Not awaited, so that the next one is on its way.
        else if (topic === "view") this.#show(content, drives);
        else this.#emit("told", content);
      }
      this.toggleAttribute("data-live", answer.is_live);
      if (!answer.is_live) this.removeAttribute("data-driven");
      this.#emit("standing", answer);
      if (answer.has_ended) return;
      if (!answer.is_live && !answer.messages.length) await rest(drives ? 150 : 1000);
    }
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
  }

  async #draw(id, base64) {
    const picture = await createImageBitmap(
      new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]),
    );
    if (id < this.#drawn) return picture.close();
    this.#drawn = id;
    const { canvas } = this;
    if (canvas.width !== picture.width || canvas.height !== picture.height)
      Object.assign(canvas, { width: picture.width, height: picture.height });
    this.style.setProperty("--shape", String(picture.width / picture.height));
    canvas.getContext("2d").drawImage(picture, 0, 0);
    picture.close();
    this.#emit("drawn");
  }

  #show(view, drives) {
    const [before, isDriven] = [this.view, drives && Boolean(view.mode)];
    const changed = (key) => JSON.stringify(view[key]) !== JSON.stringify(before[key]);
    this.view = view;
    this.toggleAttribute("data-driven", isDriven);
    this.toggleAttribute("data-pointing", isDriven && Boolean(view.pointing));
    this.toggleAttribute("data-loading", view.is_loading);
    this.address.readOnly = !isDriven || view.mode === "take_over";
    const isWorthShowing = /^(https?|blob):/.test(view.address);
    if (changed("address") && isWorthShowing && document.activeElement !== this.address)
      this.address.value = view.address;
    if (changed("tabs")) this.#showTabs(view.tabs);
    if (changed("menu")) this.#showMenu(isDriven && view.menu);
    this.querySelector(".browser__file").hidden = !(isDriven && view.wants_file);
    const outline = this.querySelector(".browser__outline");
    outline.hidden = !(isDriven && view.outline);
    const [left, top, width, height] = (view.outline ?? []).map(percent);
    Object.assign(outline.style, { left, top, width, height });
    this.#emit("view", view);
  }

  #showTabs(tabs) {
    const strip = this.querySelector(".browser__tabs");
    strip.hidden = tabs.length < 2;
    strip.replaceChildren(
      ...tabs.map(([address, isInFront], number) => {
        const tab = this.querySelector("template").content.firstElementChild.cloneNode(true);
        Object.assign(tab.firstElementChild, {
          textContent: address.replace(/^https?:\/\//, ""),
          ariaPressed: String(isInFront),
        });
        for (const button of tab.children) button.dataset.number = number;
        return tab;
      }),
    );
  }

  #showMenu(shown) {
    const menu = this.querySelector(".browser__menu");
    menu.hidden = !shown;
    if (!shown) return;
    menu.replaceChildren(
      ...shown.options.map(([text, disabled], number) => {
        const option = Object.assign(document.createElement("button"), {
          textContent: text || "(empty)",
          disabled,
        });
        Object.assign(option.dataset, { gesture: "choose", number });
        return option;
      }),
    );
    const [x, y] = shown.at;
    Object.assign(menu.style, { left: percent(Math.min(x, 0.7)), top: percent(Math.min(y, 0.5)) });
    menu.children[Math.max(shown.chosen, 0)]?.focus();
  }
}

customElements.define("live-browser", LiveBrowser);
