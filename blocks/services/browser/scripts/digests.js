// Enough of a page's state to tell whether it has changed.

import { all, everything, parentOf, textOf } from "./elements.js";

export function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}-${(hash >>> 0).toString(36)}`;
}

function fieldValues() {
  // A token against forgery is another each time the page is opened.
  const isToken = (it) => it.type === "hidden" && it.value.length >= 16 && !/\s/.test(it.value);
  const fields = all("input, textarea, select").filter((it) => !isToken(it));
  return fields.map((it) => (it.type === "password" ? "" : `${it.value} ${it.checked}`)).join("\n");
}

export function storedValues() {
  try {
    return JSON.stringify([Object.entries(localStorage), Object.entries(sessionStorage)]);
  } catch {
    return ""; // A sandboxed or blank page has none.
  }
}

export function visibleText() {
  const roots = everything().filter((it) => it.shadowRoot && !parentOf(it)?.getRootNode().host);
  // biome-ignore lint/performance/useDomNodeTextContent: only what is shown counts.
  return [document.body?.innerText ?? "", ...roots.map((it) => textOf(it))].join("\n");
}

export function pageDigests(text = visibleText()) {
  const fields = fieldValues();
  return { look: digest(text + fields), fields: digest(fields) };
}
