// Tables in which a record takes several lines, under as many lines of headings.

import { asks, looksLikeHeader, textsOf } from "./other-lines.js";
import { fold } from "./words.js";

// How a line is made, and not what it says.
const buildOf = ({ cells, row }) =>
  cells
    .map((cell) => cell?.parentElement === row && `${cell.colSpan} ${cell.querySelector("a") && 1}`)
    .join();
const digitsOf = (line) => textsOf(line).map((text) => (text ? /\d/.test(text) : undefined));

// Whether the first lines of these records are of one kind, and their second lines of another.
function alternate(records) {
  const [firsts, seconds] = [0, 1].map((y) => records.map((lines) => lines[y]));
  const shared = (values) => {
    const known = new Set(values.filter((it) => it !== undefined));
    return known.size === 1 ? [...known][0] : undefined;
  };
  const differ = (read) => {
    const [one, other] = [firsts, seconds].map((lines) => shared(lines.map(read)));
    return one !== undefined && other !== undefined && one !== other;
  };
  const differIn = (_, x) => differ((line) => digitsOf(line)[x]);
  return differ(buildOf) || (records.length > 2 && firsts[0].cells.some(differIn));
}

// Whether two headings that stand over each other are asked for as two columns.
function areAskedApart([upper, lower], wanted) {
  const [above, below] = [upper, lower].map((line) => textsOf(line).map(fold));
  const isApart = (name, x) => name !== below[x] && wanted.includes(below[x]);
  return above.some((name, x) => wanted.includes(name) && isApart(name, x));
}

// The lines of each record, if it has one for each line of headings.
function stacksIn(head, body, wanted) {
  const areWhole = (records) => records.every((lines) => lines.length === head.length);
  const bodies = [...Map.groupBy(body, (line) => line.row.parentElement).values()];
  const areApart =
    bodies.length > 1 || head[0].row.parentElement.matches("tbody:not(:only-of-type)");
  if (areWhole(bodies) && areApart) return bodies;
  const runs = [...Map.groupBy(body, (_, y) => Math.floor(y / head.length)).values()];
  if (!areWhole(runs)) return null;
  return areAskedApart(head, wanted) || (runs.length > 1 && alternate(runs)) ? runs : null;
}

// The second line of headings may as well be a unit or a translation, and each line a record.
function doubtAbout(head, body, wanted) {
  const joinedName = (_, x) => fold(head.map((line) => textsOf(line)[x]).join(" "));
  const isSettled = head[0].cells.map(joinedName).some((name) => wanted.includes(name));
  const mayBeStacks = body.length > 0 && body.length % head.length === 0;
  return mayBeStacks && !isSettled && !head.some(({ row }) => asks(row)) ? "stacked" : undefined;
}

export function unstacked({ head, body, isMarked }, wanted) {
  const hasGroups = head.some(({ cells }) => new Set(cells).size < cells.length);
  const mayStack = head.length > 1 && !hasGroups && head.every(looksLikeHeader);
  if (!mayStack) return { head, body, isMarked };
  const records = stacksIn(head, body, wanted);
  if (!records) return { head, body, isMarked, doubt: doubtAbout(head, body, wanted) };
  const isOwn = (y, x) => head[y].cells[x] !== head[y - 1]?.cells[x];
  const joined = (lines) => ({
    ...lines[0],
    cells: lines.flatMap((line, y) =>
      head[y].cells.map((_, x) => line.cells[x]).filter((_, x) => isOwn(y, x)),
    ),
    rows: lines.map((line) => line.row),
  });
  return { head: [joined(head)], body: records.map(joined), isMarked };
}
