// What there is to try or to say where a target was not found.

import { SUITS } from "./candidates.js";
import {
  closest,
  everything,
  isControl,
  isShown,
  nameOf,
  ROWS,
  roleOf,
  textOf,
} from "./elements.js";
import { cellTexts, describe } from "./facts.js";
import { isBareControl, wasHovered } from "./other-names.js";
import { inRow } from "./rows.js";

// Where the pointer may bring up the target: its row, and the icons that could have a tooltip.
export function placesToHover(target) {
  const elements = everything();
  const { row, also, line } = target;
  const whole = { found: [], fits: isShown, onlyRow: true };
  const rows = row == null ? [] : inRow({ row, also, line }, elements, whole)[0];
  let icons = elements.filter((it) => isBareControl(it) && isShown(it) && !wasHovered(it));
  if (row != null) [icons] = inRow(target, elements, { found: icons, fits: isShown });
  else icons = icons.filter((it) => !closest(it, "tbody, [role=row]"));
  const isClear = row == null || rows.length === 1;
  return isClear ? { rows: rows.map(describe), icons: icons.map(describe) } : null;
}

// What the page offers, for the message about a miss.
export function offers(purpose) {
  const elements = everything().filter((element) => element.checkVisibility());
  const reads = ["read", "table", "see"].includes(purpose);
  const suits =
    SUITS[purpose] ?? (reads ? (it) => !it.children.length && textOf(it).length < 80 : isControl);
  const rows = elements.filter((element) => element.matches(ROWS)).slice(0, 200);
  const buttons = new Set(
    elements.filter((element) => ["button", "link"].includes(roleOf(element))).map(nameOf),
  );
  // A field's own hint names it better than a button that happens to stand beside it.
  const byOwnName = (facts) =>
    facts.placeholder && buttons.has(facts.beside) ? { ...facts, beside: "" } : facts;
  return {
    controls: elements
      .filter((element) => suits(element) && isShown(element))
      .slice(0, 500)
      .map((element) => byOwnName(describe(element))),
    cells: rows.flatMap(cellTexts).filter((text) => text.length < 80),
  };
}
