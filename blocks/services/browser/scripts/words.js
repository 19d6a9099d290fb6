// Compares the texts on a page with the words that a target gives.

import { elementsIn, isShown, textOf, tidy, UNREAD } from "./elements.js";
import { looseTextsIn, orItsText } from "./highlights.js";

export const MENTIONED = 0.5;
export const PARTLY = 1;
export const MAINLY = 1.5;
export const NEARLY = 2;
export const EXACTLY = 3;
export const fold = (text) =>
  tidy(text)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/^[\s*]+|[\s:*]+$/g, "");
const WORD = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]";

// Part of a text only counts in whole words, so that INV-1 is found in neither INV-10 nor INV-1-B.
export function likeness(text, wanted) {
  if (!text) return 0;
  if (text === tidy(wanted)) return EXACTLY;
  const [whole, part] = [fold(text), fold(wanted)];
  if (!part || !whole.includes(part)) return 0;
  if (whole === part) return NEARLY;
  const escaped = part.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&");
  const isCode = /\d/.test(part) || /^[a-z]+([-_][a-z]+)+$/.test(wanted);
  const joined = isCode ? "(?:[-_/]|[.,](?=\\d))?" : "";
  return new RegExp(`(?<!${WORD}${joined})${escaped}(?!${joined}${WORD})`, "u").test(whole)
    ? PARTLY
    : 0;
}

const TRIMMINGS =
  /([\s.…:：*?!]|\((optional|required|mandatory|erforderlich|facultatif|obligatoire|opcional)\))+$/i;

// A field called "Search…", "Search:" or "Search (optional)" is "Search" as much as any other is.
export const nameLikeness = (name, wanted) =>
  Math.max(likeness(name, wanted), likeness(name?.replace(TRIMMINGS, ""), wanted));

// The innermost elements whose text holds `wanted`, and those that have it beside such a one.
export function holdersOf(wanted, elements) {
  const squeeze = (text) => fold(text).replace(/\s/g, "");
  const needle = squeeze(wanted);
  const found = [];
  const descend = (node) => {
    const inner = elementsIn(node).filter(
      (it) => !it.matches(UNREAD) && squeeze(it.textContent).includes(needle),
    );
    const before = found.length;
    inner.forEach(descend);
    const element = node instanceof ShadowRoot ? node.host : node;
    const saysItItself = () => looseTextsIn(element).some((text) => likeness(text, wanted));
    if (found.length > before && !saysItItself()) return;
    if (!isShown(element) || orItsText(element) !== element) return;
    if (likeness(textOf(element), wanted)) found.push(element);
  };
  for (const root of [document.body, ...elements.map((it) => it.shadowRoot)]) {
    if (root && squeeze(root.textContent).includes(needle)) descend(root);
  }
  return found;
}

const REVERSES =
  /(^| )(not|don't|never|undo|cancel|revoke|stop|without|nicht|ne pas)( to)? $|\b(un|dis|non)-$/;

const HARD_TO_UNDO = /^(delete|remove|pay|approve|reject|send|archive|revoke|cancel|void)$/;
const EVERY_RECORD = /^ (everything|all\b(?! (selected|checked|ticked|marked)))/;
const DESTROYS =
  /^\W*(delete|remove|discard|archive|reject|void|block|disable|deactivate|supprimer|eliminar) (\S+ )?["“]?$/;

// "Do not pay" and "Pay all" have the word "Pay", and are not what that means. Nor is "Remove Ann" Ann.
export function meansSomethingElse(text, wanted) {
  const [whole, part] = [fold(text), fold(wanted)];
  const at = whole.indexOf(part);
  if (at === 0) return HARD_TO_UNDO.test(part) && EVERY_RECORD.test(whole.slice(part.length));
  return at > 0 && [REVERSES, DESTROYS].some((it) => it.test(whole.slice(0, at)));
}
