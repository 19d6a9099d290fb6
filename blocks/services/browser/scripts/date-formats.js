// The way in which a field asks for a date to be written.

import { attribute, labelOf, textOf } from "./elements.js";
import { textBeside } from "./nearby-text.js";

export const PARTS = {
  year: /year|jahr|ann[ée]e|año|anno|jaar|^(yyyy|jjjj|aaaa)$/i,
  month: /month|monat|mois|\bmes|maand|^mm$/i,
  day: /day|tag|jour|día|giorno|dag|^(dd|tt|jj)$/i,
};
export const TIME_PARTS = {
  hour: /hour|stunde|heure|\bhora|\bor[ae]\b|\buur|^hh$/i,
  minute: /minut|^mm$/i,
  second: /se[ck][ou]nd|segundo|^ss$/i,
  half: /meridiem|am\/pm|^(aa|[ap]m)$/i,
};
const CODES = {
  "%Y": "yyyy|jjjj|aaaa",
  "%y": "yy|aa",
  "%B": "mmmm",
  "%b": "mmm|mon",
  "%m": "mm?",
  "%d": "dd?|tt|jj|gg",
};
const PART = `(${Object.values(CODES).join("|")})`;
const GAP = "( ?[./-] ?|[.,]? )";
const FORMATS = [`${PART}${GAP}${PART}${GAP}${PART}`, "(yyyy|dd|mm)()(mm|dd)()(yyyy|yy|dd)"].map(
  (it) => new RegExp(`(?<!\\p{L})${it}(?!\\p{L})`, "iu"),
);
const EXAMPLE = /(?<!\d)(\d\d)([./-])(\d\d)\2\d{4}(?!\d)/;
const CLOCK = /(,? |T)hh?(?:24)?:m[mi](:ss)?( (?:aa?|tt|[ap]m)\b)?/i;

function hintsOf(field) {
  const help = field.getRootNode().getElementById(attribute(field, "aria-describedby"));
  const own = ["placeholder", "title"].map((name) => attribute(field, name));
  return [...own, field.value, labelOf(field), textBeside(field), help && textOf(help)].join(" | ");
}

const codeOf = (part) =>
  Object.keys(CODES).find((code) => new RegExp(`^(${CODES[code]})$`, "i").test(part));

// A date such as 31/12/2026 shows the order, and 01/02/2026 does not.
function formatOfExample(hint) {
  const [, first, gap, second] = hint.match(EXAMPLE) ?? [];
  if (Number(first) > 12) return ["%d", "%m", "%Y"].join(gap);
  return Number(second) > 12 ? ["%m", "%d", "%Y"].join(gap) : "";
}

// The `strftime` pattern that a field's hint, mask or label asks for, such as dd/mm/yyyy.
export function dateFormat(field) {
  const hints = hintsOf(field);
  const found = FORMATS.map((it) => hints.match(it)).find(Boolean);
  if (!found) return formatOfExample(attribute(field, "placeholder"));
  const [, first, gap, second, lastGap, third] = found;
  const pattern = codeOf(first) + gap + codeOf(second) + lastGap + codeOf(third);
  return [/%d/, /%[mbB]/, /%y/i].every((it) => it.test(pattern)) ? pattern : "";
}

// The pattern for the time that follows the date, with what stands between them. Or empty.
export function clockFormat(field) {
  const [, gap, seconds, half] = hintsOf(field).match(CLOCK) ?? [];
  if (!gap) return "";
  return `${gap}${half ? "%I" : "%H"}:%M${seconds ? ":%S" : ""}${half ? " %p" : ""}`;
}
