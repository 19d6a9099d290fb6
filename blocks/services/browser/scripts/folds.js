// Sections that are folded away, which the browser itself opens and shuts.

import { all, closest, isShown, ROWS } from "./elements.js";
import { likeness, NEARLY } from "./words.js";

const isCalled = (element, words) =>
  !element.closest("summary") && likeness(element.textContent, words) >= NEARLY;

// Opens the one section that has these very words. One in a row is that record's menu.
export function unfoldFor(words) {
  const holds = (section) => [...section.querySelectorAll("*")].some((it) => isCalled(it, words));
  const [section, ...others] = all("details:not([open])").filter((it) => isShown(it) && holds(it));
  if (!section || others.length || closest(section, ROWS)) return false;
  section.open = true;
  return true;
}
