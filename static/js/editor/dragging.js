// Dragging a block from the palette or the canvas to the nearest gap, and the canvas itself.
// Nothing on the page moves until the server has answered.

import { placeOf, visible } from "./canvas.js";
import { choose } from "./commands.js";
import { element } from "./common.js";
import { change } from "./draft.js";

const canvas = document.querySelector(".canvas");
const SLACK = 5;
const EDGE = 48;

document.addEventListener("pointerdown", (down) => {
  // A finger scrolls, and uses the + buttons and a block's menu.
  if (down.button !== 0 || down.pointerType === "touch") return;
  const source = down.target.closest(".palette .palette__item, .card[data-label]");
  if (source) follow(down, () => carry(source));
  else if (
    down.target.closest(".canvas") &&
    !down.target.closest("button, a, input") &&
    !isOnScrollbar(down)
  )
    follow(down, () => pan(down));
});

const isOnScrollbar = (event) =>
  event.target === canvas &&
  (event.offsetX >= canvas.clientWidth || event.offsetY >= canvas.clientHeight);

/** Once the pointer has moved a little, `begin()` gives what to do as it moves and when it ends. */
function follow(down, begin) {
  const listening = new AbortController();
  const listen = (kind, handler) =>
    addEventListener(kind, handler, { signal: listening.signal, capture: true });
  let drag;
  const end = (isDropped) => {
    listening.abort();
    drag?.end(isDropped);
  };
  listen("pointermove", (event) => {
    if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK)
      drag ??= begin();
    drag?.move(event.clientX, event.clientY);
  });
  listen("pointerup", () => {
    if (drag) swallowClick();
    end(true);
  });
  listen("pointercancel", () => end(false));
  listen("keydown", (event) => event.key === "Escape" && end(false));
}

function swallowClick() {
  const swallow = (event) => event.stopPropagation();
  addEventListener("click", swallow, true);
  setTimeout(() => removeEventListener("click", swallow, true));
}

function pan(down) {
  const [left, top] = [canvas.scrollLeft + down.clientX, canvas.scrollTop + down.clientY];
  return { move: (x, y) => canvas.scrollTo(left - x, top - y), end() {} };
}

function carry(source) {
  const { add, select: block } = source.dataset;
  const item = add ? null : source.closest("li");
  const name = source.querySelector("b") ?? source;
  const tile = element(
    "span",
    { className: "tile tile--accent" },
    source.querySelector("svg").cloneNode(true),
  );
  const ghost = element(
    "div",
    { className: "card ghost" },
    tile,
    element("b", {}, name.textContent),
  );
  let target, pointer, frame;
  document.body.append(ghost);
  document.body.classList.add("is-dragging");
  item?.classList.add("is-carried");

  function aim() {
    const room = canvas.getBoundingClientRect();
    const isOver =
      pointer.x > room.left &&
      pointer.x < room.right &&
      pointer.y > room.top &&
      pointer.y < room.bottom;
    const nearest = isOver ? nearestGap(pointer, item) : undefined;
    if (nearest !== target) target?.classList.remove("is-target");
    target = nearest;
    target?.classList.add("is-target");
    return isOver && room;
  }

  function scrollAtEdges() {
    const room = aim();
    const push = (at, low, high) =>
      (Math.min(at - low - EDGE, 0) + Math.max(at - high + EDGE, 0)) / 3;
    if (room)
      canvas.scrollBy(
        push(pointer.x, room.left, room.right),
        push(pointer.y, room.top, room.bottom),
      );
    frame = requestAnimationFrame(scrollAtEdges);
  }

  return {
    move(x, y) {
      pointer = { x, y };
      ghost.style.translate = `${x + 8}px ${y + 8}px`;
      frame ??= requestAnimationFrame(scrollAtEdges);
    },
    end(isDropped) {
      cancelAnimationFrame(frame);
      aim();
      ghost.remove();
      document.body.classList.remove("is-dragging");
      item?.classList.remove("is-carried");
      target?.classList.remove("is-target");
      if (!isDropped || !target) return;
      change(
        add
          ? { op: "add", block_type: add, place: placeOf(target) }
          : { op: "move", block, place: placeOf(target) },
      );
      if (!add) choose(block);
    },
  };
}

function nearestGap({ x, y }, carried) {
  let nearest;
  let least = Infinity;
  for (const gap of visible(".gap")) {
    if (carried?.contains(gap)) continue;
    const box = gap.getBoundingClientRect();
    // A gap is as wide as a card, so sideways distance counts for less.
    const distance = Math.hypot(
      Math.max(box.left - x, x - box.right, 0) / 4,
      Math.max(box.top - y, y - box.bottom, 0),
    );
    if (distance < least) [nearest, least] = [gap, distance];
  }
  return nearest;
}
