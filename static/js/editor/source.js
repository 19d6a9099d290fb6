// The YAML beside the canvas. They are one document, so each follows the other.

import {
  classHighlighter,
  defaultKeymap,
  EditorView,
  highlightActiveLine,
  history,
  historyKeymap,
  indentWithTab,
  keymap,
  lineNumbers,
  lintGutter,
  searchKeymap,
  setDiagnostics,
  syntaxHighlighting,
  yaml,
} from "../../vendor/codemirror/codemirror.js";
import { byId } from "./common.js";
import { change, onState, state } from "./draft.js";
import { isFromServer, showText } from "./text-field.js";

const host = byId("source");
let view;
let shownFor;

function mount() {
  const typed = (update) =>
    change({ op: "rewrite", source: update.state.doc.toString(), typed: true }, true);
  return new EditorView({
    parent: host,
    extensions: [
      yaml(),
      lineNumbers(),
      lintGutter(),
      history(),
      highlightActiveLine(),
      syntaxHighlighting(classHighlighter),
      keymap.of([indentWithTab, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "YAML", tabindex: "0" }),
      EditorView.updateListener.of(
        (update) => update.docChanged && !isFromServer(update) && typed(update),
      ),
    ],
  });
}

const lineAt = (number) =>
  view.state.doc.line(Math.min(Math.max(number ?? 1, 1), view.state.doc.lines));

function update() {
  showText(view, state.source);
  const marks = state.marks.map(([number, severity, message]) => {
    const { from, to, text } = lineAt(number);
    return {
      from: from + text.search(/\S|$/),
      to,
      message,
      severity: severity === "mistake" ? "error" : "info",
    };
  });
  view.dispatch(setDiagnostics(view.state, marks));
}

function goTo(number) {
  const { from } = lineAt(number);
  view.dispatch({
    selection: { anchor: from },
    effects: EditorView.scrollIntoView(from, { y: "center" }),
  });
}

function goToBlock(label) {
  const index = state.source
    .split("\n")
    .findIndex((line) => line.match(/\blabel"?: *["']?([^\s"',}]+)/)?.[1] === label);
  if (index >= 0) goTo(index + 1);
}

export function showView(name) {
  host.hidden = name !== "yaml";
  document.body.classList.toggle("shows-source", !host.hidden);
  for (const button of document.querySelectorAll("[data-view]"))
    button.ariaPressed = String(button.dataset.view === name);
  if (host.hidden || view) return;
  view = mount();
  update();
}

onState((fresh) => {
  if (!fresh.canvas && !view) showView("yaml");
  if (view) update();
  if (view && !view.hasFocus && fresh.selected !== shownFor) {
    shownFor = fresh.selected;
    goToBlock(shownFor);
  }
});

document.addEventListener("click", ({ target }) => {
  const name = target.closest("[data-view]")?.dataset.view;
  if (name) showView(name);
  const line = target.closest("[data-problem-line]")?.dataset.problemLine;
  if (line && !state.canvas) showView("yaml");
  if (line && !host.hidden) {
    goTo(Number(line));
    view.focus();
  }
});
