// A widget may keep what it holds as tags: small boxes, each with a cross of its own.

import { closest, isInside, isShown, textOf, widgetOf } from "./elements.js";
import { boxOf, drawnIn, outermost } from "./layout.js";
import { likeness, PARTLY } from "./words.js";

const CROSS = /[×✕]/;

export function crossOf(tag) {
  const isCross = (it) =>
    isShown(it) &&
    (it.matches("svg, i, button, a") || CROSS.test(textOf(it))) &&
    textOf(it).length < 2;
  return outermost(drawnIn(tag).filter(isCross)).at(-1);
}

export function tagsIn(field) {
  const widget = widgetOf(field);
  const isTag = (it) =>
    getComputedStyle(it).backgroundColor !== "rgba(0, 0, 0, 0)" &&
    !isInside(field, it) &&
    boxOf(it).width < boxOf(widget).width - 40 &&
    !closest(it, "[role=option]") &&
    Boolean(nameOfTag(it) && crossOf(it));
  return outermost(drawnIn(widget).filter((it) => isShown(it) && isTag(it)));
}

const nameOfTag = (tag) => textOf(tag).replace(CROSS, "").trim();
export const tagNames = (field) => tagsIn(field).map(nameOfTag);
export const holdsTag = (field, option) =>
  tagNames(field).some((it) => likeness(it, option) > PARTLY);
