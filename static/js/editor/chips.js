// Draws a plain reference, like {{ invoices.output }}, as a chip in the words of the canvas.
// The text underneath does not change, and anything cleverer stays text.

import { Decoration, EditorView, WidgetType } from "../../vendor/codemirror/codemirror.js";
import { cardOf } from "./canvas.js";
import { element, icon } from "./common.js";

const STEP = String.raw`\.[\p{L}\p{N}_]+|\[(?:\d+|"(?:\\.|[^"\\])*")\]`;
const TAIL = String.raw` \| length| \+ 1| \| map\(attribute=("(?:\\.|[^"\\])*")\) \| join\(", "\)`;
const REFERENCE = new RegExp(
  String.raw`\{\{ *([\p{L}_][\p{L}\p{N}_]*)((?:${STEP})*)(${TAIL})?(?: \| (?:urlencode|safe_name))? *\}\}`,
  "gu",
);
const ICONS = {
  run: "play",
  state: "bookmark",
  secrets: "key-round",
  current_item: "repeat",
  current_index: "repeat",
};
const WORDS = {
  current_item: "This item",
  current_index: "Position",
  "run.files": "All files so far",
  "run.url": "Link to this run",
  _: "The previous result",
};

const spaced = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

function describe([, root, path, tail, column]) {
  const card = cardOf(root) ?? cardOf(root.replace(/_output$/, ""));
  const steps = (path.match(new RegExp(STEP, "gu")) ?? []).map((step) =>
    step.replace(/^\.|^\["?|"?\]$/g, ""),
  );
  const named = steps.filter((step) => step !== "output" && !/^\d+$/.test(step)).at(-1);
  const whole = card?.querySelector("b").textContent ?? spaced(root);
  const own = card ? path.slice(1) : root + path; // A loop's item may come after the loop's label.
  let words = Object.hasOwn(WORDS, own) ? WORDS[own] : named ? spaced(named) : whole;
  if (steps.at(-1) === "0") words = `First of ${words}`;
  if (column) words = `Every ${column.slice(1, -1)}`;
  else if (tail === " | length") words = `How many: ${words}`;
  else if (tail && own !== "current_index") words += tail;
  return {
    words,
    symbol: card?.dataset.icon ?? (Object.hasOwn(ICONS, root) ? ICONS[root] : "text-cursor-input"),
  };
}

class Chip extends WidgetType {
  constructor(match) {
    super();
    const { symbol, words } = describe(match);
    this.symbol = symbol;
    this.words = words;
    this.text = match[0];
  }

  eq(other) {
    return other.text === this.text && other.words === this.words;
  }

  toDOM(view) {
    const title = `${this.text}\nDouble-click to edit it as text.`;
    const chip = element("span", { className: "chip", title }, icon(this.symbol, "sm"), this.words);
    chip.addEventListener("dblclick", () =>
      open(view, view.posAtDOM(chip) + this.text.replace(/ *\}\}$/, "").length),
    );
    return chip;
  }

  ignoreEvent(event) {
    return event.type === "dblclick";
  }
}

function open(view, anchor) {
  view.dispatch({ selection: { anchor } });
  view.focus();
}

/** A reference with the cursor inside it stays text, so that it can be typed. */
function decorations({ doc, selection: { main } }) {
  const isInside = (match) =>
    main.empty && main.head > match.index && main.head < match.index + match[0].length;
  const matches = [...doc.toString().matchAll(REFERENCE)].filter((match) => !isInside(match));
  return Decoration.set(
    matches.map((match) =>
      Decoration.replace({ widget: new Chip(match) }).range(
        match.index,
        match.index + match[0].length,
      ),
    ),
  );
}

export function chips() {
  return [
    EditorView.decorations.compute(["doc", "selection"], decorations),
    EditorView.atomicRanges.of((view) => decorations(view.state)),
  ];
}
