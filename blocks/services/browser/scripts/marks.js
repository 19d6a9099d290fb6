// Yes or no, drawn as an icon that has no name but its class's.

import { closest, isShown } from "./elements.js";

const TICK = /\w-(check|checkmark|tick|ok)(-(circle|lg|sign))?(\s|$)/;
const CROSS = /\w-(times|xmark|cross|x|remove|minus(?=-circle))(-(circle|lg|sign))?(\s|$)/;

export function markIn(cell) {
  const icons = [...cell.querySelectorAll("i, span, svg")].filter(
    (it) => isShown(it) && !closest(it, "a, button, [role=button]"),
  );
  const classes = icons.map((it) => it.getAttribute("class")).join(" ");
  const [isYes, isNo] = [TICK.test(classes), CROSS.test(classes)];
  return isYes === isNo ? "" : String(isYes);
}
