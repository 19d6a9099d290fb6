// A web server's index of a folder: lines of preformatted text, each a link, a date and a size.

import { textOf } from "./elements.js";
import { boxOf } from "./layout.js";

const DATE_AND_SIZE = /^ +(\S+ \d\d:\d\d(?::\d\d)?) +(\S+)/;
const COLUMNS = ["Name", "Last modified", "Size"];

// A long name is cut short, and whole only in the address.
function fileName(link) {
  if (!textOf(link).endsWith("..>")) return textOf(link);
  return decodeURIComponent(link.pathname.match(/[^/]+\/?$/)[0]);
}

export function fileIndexIn(root) {
  const lines = [];
  for (const link of root.localName === "pre" ? root.querySelectorAll(":scope > a[href]") : []) {
    const [, date, size] = link.nextSibling?.textContent.match(DATE_AND_SIZE) ?? [];
    if (!date) continue;
    const values = [fileName(link), date, size];
    lines.push({
      cells: new Map(COLUMNS.map((key) => [key, link])),
      texts: new Map(COLUMNS.map((key, x) => [key, values[x]])),
      index: null,
      box: boxOf(link),
      elements: [link],
    });
  }
  const columns = COLUMNS.map((key) => ({ key, name: key }));
  return lines.length ? { root, columns, lines, isCards: true, isHeaded: true } : null;
}
