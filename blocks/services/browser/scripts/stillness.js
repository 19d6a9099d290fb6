// Whether a page may yet change. One that has set nothing in motion needs no waiting for.

const REACTION_MS = 30; // For a page that has stirred to begin changing.
const schedule = setTimeout.bind(window);
const onFrame = requestAnimationFrame.bind(window);

let changedAt = performance.now();
new MutationObserver(() => (changedAt = performance.now())).observe(document, {
  childList: true,
  characterData: true,
  subtree: true,
});

// A stir is anything whose consequences come later: a timer, a request, a message or a click.
let stirredAt = -Infinity;
export function stir() {
  stirredAt = performance.now();
}

// A form that saves itself waits for a pause in the typing, or looks for changes now and then.
const LONGEST_PAUSE_MS = 2500;
const LATE_TIMER_MS = 200;
let timersEndAt = -Infinity;
function noteTimer(kind, delay) {
  if (typeof delay !== "number" || delay > LONGEST_PAUSE_MS) return;
  if (kind === "setInterval") timersEndAt = Infinity;
  if (kind === "setTimeout") timersEndAt = Math.max(timersEndAt, performance.now() + delay);
}
export const hasTimerRunning = () => performance.now() < timersEndAt + LATE_TIMER_MS;

// A field may pass its text on only after a pause, a click may take effect a moment later, and a
// form may be given its values only after it has loaded.
const LONGEST_DELAY_MS = 1000;
const CAUSES = {
  input: "typing",
  keydown: "typing",
  keyup: "typing",
  change: "typing",
  blur: "typing",
  focusout: "typing",
  click: "click",
  DOMContentLoaded: "loading",
  load: "loading",
};
const delayedUntil = { typing: 0, click: 0, loading: 0 };
const intervals = new Map(); // The short ones that are running, with their periods.
let shortTimersEndAt = 0;
let typedAt = -Infinity; // An editor may notice its new text only after the event.
addEventListener("input", () => (typedAt = performance.now()), true);
function noteDelay(kind, delay) {
  const hasJustTyped = performance.now() - typedAt < 2 * REACTION_MS;
  const isLoading = document.readyState !== "complete" && kind === "setTimeout";
  const cause = CAUSES[window.event?.type] ?? (hasJustTyped ? "typing" : isLoading && "loading");
  if (cause && /^set/.test(kind) && delay > 2 * REACTION_MS && delay <= LONGEST_DELAY_MS)
    delayedUntil[cause] = Math.max(delayedUntil[cause], performance.now() + Number(delay));
}
export const delayLeft = (causes) =>
  Math.max(0, ...causes.map((cause) => delayedUntil[cause] - performance.now()));

function noteShortTimer(kind, delay, id) {
  const isShort = delay > 0 && delay <= LONGEST_DELAY_MS;
  if (kind === "setInterval" && isShort) intervals.set(id, Number(delay));
  if (kind === "setTimeout" && isShort)
    shortTimersEndAt = Math.max(shortTimersEndAt, performance.now() + Number(delay));
}

// How long until the short timers have had their turn, on a page that has only just changed.
export function nextTurnIn() {
  const now = performance.now();
  if (now - changedAt > LONGEST_DELAY_MS) return 0;
  const isMoving = now - changedAt < REACTION_MS * 2;
  return Math.max(shortTimersEndAt - now, ...intervals.values(), isMoving ? REACTION_MS * 4 : 0);
}

// Some pages keep a change in a worker or in the browser's database, and send it later.
let handOvers = 0;
export const countHandOvers = () => handOvers;
const handsOver = (name, given) =>
  name === "postMessage" ? given[0] instanceof Object : given[1] === "readwrite";

const STIRRING_EVENTS = ["click", "pointermove", "scroll", "submit", "message"];
/** @type {[object, string[]][]} */
const STIRRING_CALLS = [
  [window, ["setTimeout", "setInterval", "requestAnimationFrame", "requestIdleCallback", "fetch"]],
  [XMLHttpRequest.prototype, ["send"]],
  [WebSocket.prototype, ["send"]],
  [MessagePort.prototype, ["postMessage"]],
  [Worker.prototype, ["postMessage"]],
  [IDBDatabase.prototype, ["transaction"]],
  [IDBFactory.prototype, ["open"]],
  [HTMLFormElement.prototype, ["submit"]],
];

for (const type of STIRRING_EVENTS) addEventListener(type, stir, { capture: true, passive: true });
// The browser does nothing about a key that a script has sent.
addEventListener("keydown", (event) => event.isTrusted && stir(), true);
navigation.addEventListener("navigate", stir);
for (const [holder, names] of STIRRING_CALLS) {
  for (const name of names) {
    holder[name] = new Proxy(holder[name], {
      apply(original, self, given) {
        stir();
        noteTimer(name, given[1]);
        noteDelay(name, given[1]);
        if (handsOver(name, given)) handOvers++;
        const result = Reflect.apply(original, self, given);
        noteShortTimer(name, given[1], result);
        return result;
      },
    });
  }
}
for (const name of ["clearInterval", "clearTimeout"]) {
  window[name] = new Proxy(window[name], {
    apply(original, self, given) {
      intervals.delete(given[0]);
      return Reflect.apply(original, self, given);
    },
  });
}

export const isAtRest = () =>
  document.readyState === "complete" &&
  performance.now() - Math.max(stirredAt, changedAt) > 2 * REACTION_MS;

// Resolves once the page has been still for `quiet` ms, and says whether that came within `limit`.
export async function stillness(quiet, limit, hasFrames) {
  // What goes on in a frame is not seen from here, and a refresh needs no script.
  if (hasFrames || document.querySelector("meta[http-equiv=refresh i]")) stir();
  const start = performance.now();
  const rest = () => {
    if (stirredAt === -Infinity && document.readyState === "complete") return 0;
    const reactedAt = Math.min(stirredAt + REACTION_MS, start) + REACTION_MS;
    return Math.max(changedAt + quiet, reactedAt) - performance.now();
  };
  while (rest() > 0 || document.readyState === "loading") {
    if (performance.now() - start > limit) return false;
    await new Promise((resolve) => schedule(resolve, 5));
  }
  return true;
}

// Grids draw a few cells in each frame, and on a busy machine frames come seldom.
export async function stillFrames(most) {
  const nextFrame = () =>
    new Promise((resolve) => {
      onFrame(resolve);
      schedule(resolve, 1000); // A page that is not in sight has no frames.
    });
  for (let frames = 0, still = 0; still < 2 && frames < most; frames++) {
    const before = changedAt;
    await nextFrame();
    still = before === changedAt ? still + 1 : 0;
  }
}
