// A text field that shows earlier data as chips, or code with colours.

import {
  classHighlighter,
  EditorState,
  EditorView,
  history,
  historyKeymap,
  indentUnit,
  indentWithTab,
  keymap,
  lineNumbers,
  placeholder,
  python,
  standardKeymap,
  syntaxHighlighting,
  Transaction,
} from "../../vendor/codemirror/codemirror.js";
import { chips } from "./chips.js";

const views = new Map();

/** The CodeMirror view that an element is, or is in. */
export const viewOf = (inside) => views.get(inside?.closest(".text-field"));

export const isFromServer = (update) =>
  update.transactions.some((it) => it.annotation(Transaction.remote));

/** Show the server's text, changing as little as possible so that the cursor stays. */
export function showText(view, text) {
  const [old, fresh] = [view.state.doc.toString(), text.replace(/\r\n?/g, "\n")];
  if (old === fresh) return;
  let [from, tail] = [0, 0];
  while (from < old.length && old[from] === fresh[from]) from++;
  while (
    tail < Math.min(old.length, fresh.length) - from &&
    old.at(-1 - tail) === fresh.at(-1 - tail)
  )
    tail++;
  view.dispatch({
    changes: { from, to: old.length - tail, insert: fresh.slice(from, fresh.length - tail) },
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
  });
}

/** Give each `.text-field` under `root` its editor, or bring it up to date. */
export function mountTextFields(root, onTyped, keepsTyping) {
  for (const [host, view] of views) {
    if (host.isConnected && host.contains(view.dom) && view.madeFor === identity(host)) continue;
    view.destroy();
    views.delete(host);
  }
  for (const host of root.querySelectorAll(".text-field")) {
    const view = views.get(host);
    if (!view) views.set(host, Object.assign(mount(host, onTyped), { madeFor: identity(host) }));
    else if (!(keepsTyping && view.hasFocus)) showText(view, host.dataset.text);
  }
}

const identity = (host) => `${host.id} ${host.dataset.kind === "code"}`;

function mount(host, onTyped) {
  const { kind, text, picks } = host.dataset;
  const announce = (name) => host.dispatchEvent(new CustomEvent(name, { bubbles: true })) || true;
  const isOneLine = () => host.dataset.kind === "text";
  const forCode = [
    python(),
    lineNumbers(),
    indentUnit.of("    "),
    syntaxHighlighting(classHighlighter),
    keymap.of([indentWithTab]),
  ];
  const forText = [
    EditorView.lineWrapping,
    picks === undefined
      ? []
      : [chips(), keymap.of([{ key: "Ctrl-Space", run: () => announce("wants-data") }])],
    keymap.of([{ key: "Enter", run: isOneLine }]),
    // A copied cell or address often ends in a line break that nobody meant.
    EditorView.clipboardInputFilter.of((pasted) =>
      isOneLine() ? pasted.replace(/^[\r\n]+|[\r\n]+$/g, "") : pasted,
    ),
  ];
  const state = EditorState.create({
    doc: text,
    selection: { anchor: text.replace(/\r\n/g, "\n").length },
    extensions: [
      kind === "code" ? forCode : forText,
      history(),
      keymap.of([...standardKeymap, ...historyKeymap]),
      host.dataset.placeholder ? placeholder(host.dataset.placeholder) : [],
      EditorView.contentAttributes.of({
        "aria-labelledby": `${host.id}-title`,
        "aria-multiline": String(!isOneLine()),
        tabindex: "0",
      }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        if (!isFromServer(update)) onTyped(host, update.state.doc.toString(), host.dataset.read);
        announce("text-changed");
      }),
    ],
  });
  return new EditorView({ state, parent: host });
}
