// Files that a page shows inside itself.

import { all, attribute } from "./elements.js";

const addressOf = (element) => element.src || element.data || "";
const isPdf = (element) =>
  /pdf/i.test(attribute(element, "type")) ||
  /\.pdf($|[?#])|^(blob:|data:application\/pdf)/i.test(addressOf(element));
const addresses = () =>
  [...new Set(all("embed, object").filter(isPdf).map(addressOf))].filter(Boolean);

// One that stood there before the click is a preview, or the last item's.
let shownBefore = [];
addEventListener("click", () => (shownBefore = addresses()), true);

export function embeddedFiles() {
  const fresh = addresses().filter((address) => !shownBefore.includes(address));
  return fresh.length ? fresh : null;
}

// Nobody is there to answer "Save as", and without it sites offer a plain download.
Reflect.deleteProperty(window, "showSaveFilePicker");
