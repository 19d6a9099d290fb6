// Copy, cut and paste. As in a file manager, a cut only marks its block and the paste moves it,
// so the block keeps its pin, its results and what colleagues have changed meanwhile.

import { cardOf, gapAfter, placeOf } from "./canvas.js";
import { choose } from "./commands.js";
import { byId, isTyping, onAction, tell } from "./common.js";
import {
  blockWith,
  change,
  isCurrent,
  onState,
  savedNow,
  selected,
  selection,
  state,
} from "./draft.js";

const CLIPBOARD = "blockwright:copied";
const NOT_COPIED = "Nothing was cut or copied. Try again once it says “Draft saved”.";
let cut = null; // The block's lasting id, and the text that stands for it on the clipboard.

const plain = (text) => text.replaceAll("\r\n", "\n");
const cutBlock = (text) => (cut?.text === plain(text) ? blockWith(cut.id) : undefined);

export const copied = () => localStorage[CLIPBOARD];
export const pasteWords = () => `Paste the ${cutBlock(copied()) ? "cut" : "copied"} block`;

function markCut(marked) {
  cut = marked;
  byId("stage").querySelector(".is-cut")?.classList.remove("is-cut");
  if (cut) cardOf(blockWith(cut.id))?.closest("li").classList.add("is-cut");
}

export async function paste(text, place) {
  const [marked, block] = [cut, cutBlock(text)];
  markCut(null);
  const wanted = block ? { op: "move", block, place } : { op: "paste", text, place };
  const answer = change(wanted);
  if (block) choose(block);
  const { made, refused } = await answer;
  if (refused) markCut(marked);
  else cardOf(made ?? block)?.focus();
}

function take(kind) {
  localStorage[CLIPBOARD] = state.excerpt;
  if (kind === "cut") {
    markCut({ id: selection(), text: plain(state.excerpt) });
    tell("Choose any + and paste, to move it there. Until then it stays where it is.");
  } else {
    markCut(null);
    tell("Copied. Choose any + to paste it there.");
  }
}

async function takeFromMenu(kind) {
  const chosen = selection();
  await savedNow();
  if (chosen !== selection() || !isCurrent()) return tell(NOT_COPIED, "warning");
  // A page that is not on https has no clipboard of this kind; the + buttons can still paste.
  navigator.clipboard?.writeText(state.excerpt).catch(() => {});
  take(kind);
}

onAction({ copy: () => takeFromMenu("copy"), cut: () => takeFromMenu("cut") });
onState(() => markCut(cut));

for (const kind of ["copy", "cut"]) {
  document.addEventListener(kind, (event) => {
    const isOurs = !isTyping(document.activeElement) && getSelection().isCollapsed;
    if (!isOurs || !selected() || selected() === "@") return;
    event.preventDefault();
    if (!isCurrent()) return tell(NOT_COPIED, "warning");
    /** @type {ClipboardEvent} */ (event).clipboardData.setData("text/plain", state.excerpt);
    take(kind);
  });
}

document.addEventListener("paste", (event) => {
  if (isTyping(document.activeElement) || document.querySelector("dialog[open]") || !state.canvas)
    return;
  event.preventDefault();
  const gap = document.activeElement.closest(".gap") ?? gapAfter(selected());
  paste(event.clipboardData.getData("text/plain"), placeOf(gap));
});

byId("stage").addEventListener("keydown", (event) => {
  if (event.key === "Escape") markCut(null);
});
