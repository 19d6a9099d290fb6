// Yes or no, drawn as an icon that has no name but its class's or its file's.

import { attribute, closest, isShown } from "./elements.js";

const SHAPES = "(-(circle|square|o|lg|sign|bold|outline|fill))*(\\s|$)";
const TICK = new RegExp(`\\w-(check2?|checkmark|tick|ok|yes|true|toggle-on)${SHAPES}`);
const CROSS = new RegExp(
  `\\w-(times|xmark|cross|x|close|no|false|toggle-off|remove|minus(?=-circle))${SHAPES}`,
);
const EMPTY_BOX = /\b((far|fa-regular) fa-square|fa-square-o)(\s|$)/;

function marksOf(icon) {
  const file = attribute(icon, "src").match(/([\w-]+)\.\w+(\?.*)?$/)?.[1];
  const component = attribute(icon, "data-testid").match(/^(\w+)Icon$/)?.[1];
  const symbol = icon.querySelector("use")?.href.baseVal.split("#")[1];
  const names = [file, component?.replace(/\B[A-Z]/g, "-$&"), attribute(icon, "data-icon"), symbol];
  const prefixed = names.filter(Boolean).map((it) => `icon-${it.replace(/_/g, "-").toLowerCase()}`);
  return [attribute(icon, "class"), ...prefixed].join(" ");
}

export function markIn(cell) {
  const icons = [...cell.querySelectorAll("i, span, svg, img, div:empty")].filter(
    (it) => isShown(it) && !closest(it, "a, button, [role=button]"),
  );
  const marks = icons.map(marksOf).join(" ");
  const signs = icons.map((it) => getComputedStyle(it, "::before").content).join();
  const isYes = TICK.test(marks) || /[✓✔☑✅]/.test(signs);
  const isNo = CROSS.test(marks) || EMPTY_BOX.test(marks) || /[✗✘✕☐❌]/.test(signs);
  return isYes === isNo ? "" : String(isYes);
}
