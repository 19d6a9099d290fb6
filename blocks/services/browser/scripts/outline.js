// The page as compact text for a model: what it says, with its controls in their places.

import { secretFields } from "./actions.js";
import { isOffered } from "./candidates.js";
import { isTicked } from "./drawn-switches.js";
import {
  attribute,
  CELLS,
  childrenOf,
  closest,
  FIELDS,
  HEADINGS,
  isControl,
  isShown,
  isTyped,
  labelOf,
  nameOf,
  parentOf,
  roleOf,
  TICKED_ROLES,
  textOf,
  UNREAD,
} from "./elements.js";
import { describe, fingerprint } from "./facts.js";
import { ASIDES, ancestorsOf } from "./layout.js";
import { optionsOf } from "./plain-lists.js";
import { readValue } from "./values.js";

function stateOf(element) {
  if (element.matches("select")) {
    const labels = optionsOf(element).map((option) => option.label);
    return ` value=${JSON.stringify(readValue(element))} options=${JSON.stringify(labels)}`;
  }
  if (TICKED_ROLES.includes(roleOf(element))) return isTicked(element) ? " checked" : " unchecked";
  if (isTyped(element)) {
    const value = element.value ?? textOf(element);
    const kind = element.matches("input") && element.type !== "text" ? ` type=${element.type}` : "";
    const isSecret = element.type === "password" || secretFields.has(element);
    return kind + (value ? ` value=${isSecret ? "(hidden)" : JSON.stringify(value)}` : "");
  }
  const expanded = element.getAttribute("aria-expanded");
  return (
    (expanded ? ` expanded=${expanded}` : "") +
    (element.matches("[aria-selected=true]") ? " selected" : "")
  );
}

// Whether an element that scrolls with the page is in the window.
function isInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  if (!height || height > innerHeight || bottom < 0 || top > innerHeight) return false;
  const stays = (it) => /fixed|sticky/.test(getComputedStyle(it).position);
  return !closest(element, ASIDES) && ![element, ...ancestorsOf(element).slice(0, 4)].some(stays);
}

// Parts are texts, `[number, description]` for a control, and one null where the part in view
// begins. Nothing is cut short here, because half a secret could no longer be masked.
export function outline(withLinks) {
  const parts = [];
  let hasReachedView = false;
  const walk = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return parts.push(node.data.replace(/\s+/g, " "));
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(UNREAD)) return;
    const style = getComputedStyle(node);
    const isRestyled = node.matches(FIELDS) && (node.type === "file" || isOffered(node, "select"));
    if ((style.display === "none" || style.visibility === "hidden") && !isRestyled) return;
    const isClosed = node.parentElement?.matches("details:not([open])") && !node.matches("summary");
    if (isClosed) return;
    if (!hasReachedView && isInView(node)) {
      hasReachedView = true;
      parts.push(null);
    }
    const isCell = node.matches(CELLS);
    const gap = isCell
      ? " | "
      : (style.display.startsWith("inline") ||
            style.display === "contents" ||
            closest(parentOf(node), CELLS)) &&
          node.localName !== "br"
        ? ""
        : "\n";
    parts.push(gap + (node.matches(HEADINGS) ? "# " : ""));
    const isOne = node !== document.body && isControl(node) && (isRestyled || isShown(node));
    const isWrapper =
      isOne &&
      !node.matches(FIELDS) &&
      (node.querySelector(`a[href], button, ${FIELDS}, [role]:not(svg, img)`) ||
        textOf(node).length > 200);
    if (isOne) {
      const { number, role, beside, placeholder, disabled } = describe(node);
      const name = isWrapper ? labelOf(node) : nameOf(node) || beside || placeholder;
      const looks =
        name || isWrapper
          ? ""
          : ` looks=${JSON.stringify(fingerprint(node).looks || attribute(node, "name") || attribute(node, "id"))}`;
      const link = withLinks && node.href ? ` href=${node.href}` : "";
      parts.push([
        number,
        `${role || "clickable"} ${JSON.stringify(name)}${looks}${stateOf(node)}${link}${disabled ? " disabled" : ""}`,
      ]);
    } else if (node.matches("img[alt]")) parts.push(` ${attribute(node, "alt")} `);
    if (!isOne || isWrapper) childrenOf(node).forEach(walk);
    parts.push(isCell ? "" : gap);
  };
  if (document.body) walk(document.body);
  return JSON.stringify(parts);
}
