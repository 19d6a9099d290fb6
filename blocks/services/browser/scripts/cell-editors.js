// A grid may open a cell's editor over the page, and not in the cell.

import { isTyped } from "./elements.js";
import { describe, elementNumbered } from "./facts.js";
import { find } from "./find.js";
import { liesWhereLastPressed, popUpAround, shownSince } from "./layers.js";

// The field that has come up, with the focus, since the target's cell was clicked.
export function editorOfCell(target) {
  const editor = document.activeElement;
  if (!editor || !isTyped(editor) || !popUpAround(editor) || !shownSince(editor)) return null;
  const { count, matches } = find(target, "click");
  const cell = count === 1 && elementNumbered(matches[0].number);
  if (!cell || !liesWhereLastPressed(cell)) return null;
  return { ...describe(editor), name: target.label, exact: true };
}
