// Elements that only a script's listener makes clickable, with no role and no pointer to show it.

const CLICKS = ["click", "mousedown", "pointerdown"];
const TALLEST = 60; // Pixels. A bigger box listens on behalf of what is in it.
const listening = new WeakSet();

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(add, target, given) {
    if (target instanceof Element && CLICKS.includes(given[0])) listening.add(target);
    return Reflect.apply(add, target, given);
  },
});

export const listensForClicks = (element) =>
  listening.has(element) &&
  element.getBoundingClientRect().height < TALLEST &&
  !element.matches("td, th, tr, label") &&
  !element.querySelector("a[href], button, input, select, textarea, [role]");
