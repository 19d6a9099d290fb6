// Signs that a listing's rows are not all there is to it, or are not what its headings say.

import { all, isInside, isShown, textOf } from "./elements.js";
import { boxOf, isNear, precedes } from "./layout.js";
import { opened } from "./listings.js";

const FOLDED = "[aria-expanded=false]:not([aria-haspopup])";
const NEARBY_PIXELS = 150;

// A record's own fold holds its details. A group's or a branch's holds more records.
function hidesRows({ elements: [row], isBanner }) {
  if (row.matches(`${FOLDED}[aria-level], [role=treegrid] ${FOLDED}`)) return true;
  if (!isBanner || row.querySelector("table, input, select")) return false;
  const next = row.nextElementSibling;
  const isHiddenRecord = next?.matches("tr") && next.cells.length > 1 && !isShown(next);
  return row.matches(FOLDED) || Boolean(row.querySelector(FOLDED)) || isHiddenRecord;
}

function hasOtherHeadings({ lines }) {
  const isHeading = (cell) => cell?.matches("th") && /^\D+$/.test(textOf(cell));
  const isOfHeadings = ({ cells }) => cells.size > 1 && [...cells.values()].every(isHeading);
  const records = lines.filter((line) => !line.isBanner);
  return records.slice(1, -1).some(isOfHeadings) && !records.every(isOfHeadings);
}

// As after a page break in a report.
function goesOnBelow({ root, columns, isTable, isHeaded }) {
  const isBelow = (it) => precedes(root, it) && !isInside(it, root) && isShown(it);
  const next = isTable && isHeaded && columns.length > 2 && all("table").find(isBelow);
  if (!next || next.querySelector("th") || next.rows.length < 2) return false;
  const [own, other] = [root, next].map(boxOf);
  const isAtIt = isNear(own.left, other.left) && other.top - own.bottom < NEARBY_PIXELS;
  return isAtIt && [...next.rows].every((row) => row.cells.length === columns.length);
}

export function doubtsAboutRows(root) {
  const listing = opened.get(root);
  return [
    listing.doubt,
    !listing.isCards && listing.lines.some(hidesRows) && "folded",
    hasOtherHeadings(listing) && "headings",
    goesOnBelow(listing) && "continued",
  ].filter(Boolean);
}
