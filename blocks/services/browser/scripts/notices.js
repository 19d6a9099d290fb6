// The words by which a page says that it has nothing to list.

import { closest, isShown, textOf } from "./elements.js";
import { drawnIn, hasOwnText, isAside } from "./layout.js";

const WORDINGS = [
  /0 (?!selected|bytes|seconds|minutes|hours|days|.?i?b\b)\p{L}{3}/u,
  /(sorry,? )?(there (are|is|were) |you have |we found )?no\b.*\b(found|match\w*|results?|records?|rows?|data|items?|entries|to (display|show)|available|yet)\b/u,
  /(there (are|is)|you have) no \p{L}/u,
  /you (have|do|did)( not|n['’]t) (\p{L}+ )?any \p{L}/u,
  /no \p{L}+( \p{L}+)?s( (on|in|for) this \p{L}+)?[ .…]*$/u,
  /nothing (found|here|to (display|show|see))/u,
  /.*\b(did not match|returned no|is empty)\b/u,
  /keine? \p{L}|aucune? \p{L}|no (hay|se (han )?encontr)|sin (resultados|datos)/u,
  /nessun\p{L}? |geen \p{L}|nenhum\p{L}? /u,
];
const NOTHING_FOUND = new RegExp(`^[ .…]*(${WORDINGS.map((it) => it.source).join("|")})`, "iu");
// Narrower, for words in a row's place, where "No fees" or "0 kg" may be a value.
const NO_ROWS =
  /^(no|nothing|there (are|is) no)\b.*\b(found|results?|records?|rows?|data|entries|to (display|show)|yet)\b/i;

export function emptyNotices() {
  const elements = drawnIn(document.body);
  const notices = elements.filter(
    (it) => hasOwnText(it) && it.textContent.length < 400 && isShown(it) && !isAside(it),
  );
  const inPagers = elements.filter((it) => it.matches("nav") && /^0 \p{L}+/u.test(textOf(it)));
  return [...notices, ...inPagers].filter(
    (it) =>
      NOTHING_FOUND.test(textOf(it)) && !closest(it, "a, button, label, option, [role=option]"),
  );
}

// Whether all that stands under a listing's headings is such a notice.
export function holdsOnlyNotice({ lines }) {
  if (lines.length !== 1) return false;
  const cells = [...new Set(lines[0].cells.values())].filter((it) => it && textOf(it));
  return cells.length === 1 && NO_ROWS.test(textOf(cells[0])) && !cells[0].querySelector("a[href]");
}
