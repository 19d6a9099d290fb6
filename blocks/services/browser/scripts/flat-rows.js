// Records that have no element of their own: lines between breaks, or a term with its descriptions.

import { childrenOf, isInside, textOf } from "./elements.js";
import { ancestorsOf, boxesIn } from "./layout.js";
import { likeness, NEARLY, PARTLY } from "./words.js";

const STARTS = "br, dt";

function linesIn(box) {
  const lines = [[]];
  for (const node of childrenOf(box)) {
    if (node.matches?.(STARTS)) lines.push([]);
    lines.at(-1).push(node);
  }
  return lines;
}

// As `[controls, grade]`, if that name's line and others around it have such a control. Else null.
export function inFlatRow({ row, exact }, holders, controls) {
  const hasLines = (box) => childrenOf(box).some((it) => it.matches?.(STARTS));
  const [box, ...others] = new Set(
    holders.map((it) => [it, ...ancestorsOf(it).slice(0, 2)].find(hasLines)),
  );
  const isBlock = (it) => !it.matches("dt, dd") && getComputedStyle(it).display === "block";
  if (!box || others.length || boxesIn(box).filter(isBlock).length > 1) return null;
  const fitting = controls();
  const controlsIn = (line) => fitting.filter((it) => line.some((node) => isInside(it, node)));
  const lines = linesIn(box);
  if (lines.filter((line) => controlsIn(line).length).length < 2) return null;
  const gradeOf = (line) => Math.max(0, ...line.map((node) => likeness(textOf(node), row)));
  const grade = Math.max(...lines.map(gradeOf));
  const named = lines.filter(
    (line) => grade >= (exact ? NEARLY : PARTLY) && gradeOf(line) === grade,
  );
  const own = named.flatMap(controlsIn);
  return own.length ? [own, grade] : null;
}
