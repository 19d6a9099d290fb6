// Turns what is done on a <live-browser>'s picture and controls into gestures: see blocks/live_channel.py.

const MOVE_PAUSE = 60;
const LARGEST_FILE = 10_000_000;
const NO_KEYS = [
  "Shift",
  "Control",
  "Alt",
  "AltGraph",
  "Meta",
  "CapsLock",
  "Dead",
  "Process",
  "Unidentified",
];

export function listenForGestures(browser) {
  const keys = browser.querySelector(".browser__keys");
  const send = (gesture) => browser.isDriven && browser.send(gesture);
  listenToMouse(browser, keys, send);
  listenToKeys(browser, keys, send);

  browser.addEventListener("click", ({ target }) => {
    const { gesture, number } = target.closest("[data-gesture]")?.dataset ?? {};
    if (!gesture) return;
    send({ do: gesture, number: Number(number ?? 0) });
    keys.focus({ preventScroll: true });
  });
  browser.addEventListener("submit", (event) => {
    event.preventDefault();
    if (browser.address.readOnly || !browser.address.value.trim()) return;
    send({ do: "open", text: browser.address.value });
    keys.focus({ preventScroll: true });
  });
  browser.address.addEventListener("focus", () => browser.address.select());
  browser.querySelector(".browser__menu").addEventListener("keydown", (event) => {
    if (event.key === "Escape") send({ do: "dismiss" });
    event.target[
      { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key]
    ]?.focus();
  });
  browser.querySelector("[type=file]").addEventListener("change", ({ target }) => {
    const [file] = target.files;
    const reader = new FileReader();
    reader.onload = () =>
      send({ do: "upload", text: file.name, file: String(reader.result).split(",").at(-1) });
    if (file.size > LARGEST_FILE)
      browser.tell("That file is over 10 MB. Choose a smaller one here.");
    else reader.readAsDataURL(file);
    target.value = "";
  });
}

function listenToMouse(browser, keys, send) {
  const { canvas } = browser;
  let [isDown, resting, _timer] = [false, null, null];
  const at = (event) => {
    const box = canvas.getBoundingClientRect();
    const within = (part) => Math.min(Math.max(part, 0), 1);
    return {
      x: within((event.clientX - box.left) / box.width),
      y: within((event.clientY - box.top) / box.height),
    };
  };
  canvas.addEventListener("mousemove", (event) => {
    resting = at(event);
    _timer ??= setTimeout(() => {
      if (resting) send({ do: "move", ...resting });
      _timer = null;
    }, MOVE_PAUSE);
  });
  canvas.addEventListener("mousedown", (event) => {
    if (!browser.isDriven || event.button !== 0) return;
    event.preventDefault();
    keys.focus({ preventScroll: true });
    if (browser.view.menu) return send({ do: "dismiss" });
    [isDown, resting] = [true, null];
    send({ do: "down", ...at(event), number: event.detail });
  });
  addEventListener("mouseup", (event) => {
    if (isDown) send({ do: "up", ...at(event), number: event.detail });
    isDown = false;
  });
  canvas.addEventListener("contextmenu", (event) => {
    if (!browser.isDriven) return;
    event.preventDefault();
    send({ do: "right_click", ...at(event) });
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!browser.isDriven) return;
      event.preventDefault();
      send({ do: "wheel", ...at(event), by: [event.deltaX, event.deltaY].map(Math.round) });
    },
    { passive: false },
  );
}

/** Text comes from the hidden field, so that accents, input methods and phones' keyboards work. */
function listenToKeys(browser, keys, send) {
  const flush = () => {
    if (keys.value) send({ do: "type", text: keys.value });
    keys.value = "";
  };
  keys.addEventListener("input", (event) => event.isComposing || flush());
  keys.addEventListener("compositionend", flush);
  keys.addEventListener("paste", (event) => {
    event.preventDefault();
    send({ do: "paste", text: event.clipboardData.getData("text/plain") });
  });
  keys.addEventListener("keydown", (event) => {
    const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    const isText = [...event.key].length === 1 && !isCommand;
    const isPaste = isCommand && event.key.toLowerCase() === "v";
    if (!browser.isDriven || event.isComposing || isText || isPaste || NO_KEYS.includes(event.key))
      return;
    event.preventDefault();
    if (event.key === "Escape" && event.shiftKey) return browser.address.focus();
    const held = [isCommand && "ControlOrMeta", event.altKey && "Alt", event.shiftKey && "Shift"];
    send({ do: "key", text: [...held, event.key].filter(Boolean).join("+") });
  });
}
