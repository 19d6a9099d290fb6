// What Python is told of an element, and the number by which it asks for it again.

import {
  attribute,
  CELLS,
  closest,
  elementsIn,
  everything,
  HEADINGS,
  isControl,
  isDisabled,
  isField,
  isShown,
  isTyped,
  labelOf,
  nameOf,
  parentOf,
  ROWS,
  roleOf,
  textOf,
  tidy,
  UNREAD,
} from "./elements.js";
import { looseTextsIn, orItsText } from "./highlights.js";
import { columnOf, textBeside } from "./nearby-text.js";

// A table row, a list item, or one of several cards that are built alike.
export function rowOf(element) {
  const row = closest(element, ROWS);
  if (row) return row;
  for (let node = parentOf(element); node?.parentElement; node = parentOf(node)) {
    const twins = [node.previousElementSibling, node.nextElementSibling];
    const isTwin = (it) =>
      it?.localName === node.localName && it.classList[0] === node.classList[0];
    if (node.children.length && textOf(node) !== textOf(element) && twins.some(isTwin)) return node;
  }
  return null;
}

export function cellTexts(row) {
  const inner = everything(row).filter(
    (it) => it.matches(CELLS) || (!it.children.length && !it.matches(UNREAD)),
  );
  const texts = inner.filter(isShown).map((it) => textOf(orItsText(it)));
  return [...new Set([...texts, ...looseTextsIn(row)].filter(Boolean))];
}

function sectionOf(element) {
  const part = closest(
    parentOf(element),
    "dialog, [role=dialog], fieldset, form, section, nav, aside, header, footer",
  );
  const heading = part?.querySelector(HEADINGS);
  return part
    ? (attribute(part, "aria-label") || (heading ? textOf(heading) : "")).slice(0, 80)
    : "";
}

function pathOf(element) {
  const steps = [];
  for (let node = element; node?.parentElement; node = node.parentElement) {
    const alike = elementsIn(node.parentElement).filter((it) => it.localName === node.localName);
    steps.unshift(
      CSS.escape(node.localName) +
        (alike.length > 1 ? `:nth-of-type(${alike.indexOf(node) + 1})` : ""),
    );
  }
  return steps.join(" > ") || element.localName;
}

const numbers = new WeakMap();
const numbered = [];

export function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, numbered.push(new WeakRef(element)) - 1);
  return numbers.get(element);
}

export function describe(element) {
  const hasLabel = isField(element) || element.hasAttribute("aria-haspopup");
  const name = nameOf(element);
  return {
    number: numberOf(element),
    role: roleOf(element),
    name: name.slice(0, 300),
    beside: hasLabel && !labelOf(element) ? textBeside(element) : "",
    placeholder: attribute(element, "placeholder"),
    tag: element.localName,
    type: element.matches("input") ? element.type : "",
    is_control: isControl(element),
    is_typed: isTyped(element),
    is_read_only: Boolean(element.readOnly),
    disabled: isDisabled(element),
  };
}

export const elementNumbered = (number) => numbered[number]?.deref() ?? null;

// All that could tell this element from others, now and after the site changes.
export function fingerprint(element) {
  const row = rowOf(element);
  const href = attribute(element, "href");
  return {
    ...describe(element),
    id: element.getAttribute("id") ?? "",
    field_name: attribute(element, "name"),
    test_id: attribute(element, "data-testid"),
    href: /^(#|javascript:|$)/.test(href) ? "" : href,
    looks: tidy(
      [element, ...element.querySelectorAll("i, svg, use, img")]
        .map((it) =>
          ["class", "src", "href"]
            .map((name) => (it === element && name === "href" ? "" : attribute(it, name)))
            .join(" "),
        )
        .join(" "),
    ).slice(0, 200),
    path: pathOf(element),
    section: sectionOf(element),
    cells: row
      ? cellTexts(row)
          .slice(0, 30)
          .map((text) => text.slice(0, 200))
      : [],
    holds_menu: roleOf(element) === "button" && Boolean(element.querySelector("a[href]")),
    in_table: Boolean(columnOf(closest(element, CELLS))),
  };
}
