// Small services for actions, waits and screenshots.

let changedAt = performance.now();
new MutationObserver(() => (changedAt = performance.now())).observe(document, {
  childList: true, characterData: true, subtree: true,
});

// Resolves once the page has been still for `quiet` ms, and says whether that came within `limit`.
api.stillness = async (quiet, limit) => {
  const start = performance.now();
  const rest = () => quiet - (performance.now() - Math.max(changedAt, start - quiet + 30));
  while (rest() > 0 || document.readyState === "loading") {
    if (performance.now() - start > limit) return false;
    await new Promise((resolve) => schedule(resolve, Math.max(rest(), 10)));
  }
  return true;
};
const schedule = setTimeout.bind(window);

api.face = faceOf;

// What lies over the element where a click would land, or null.
api.cover = (control) => {
  const element = faceOf(control);
  const hit = () => {
    const box = [...element.getClientRects()].find((it) => it.width && it.height) ?? element.getBoundingClientRect();
    const top = element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return top && (isInside(top, element) || isInside(element, top) && closest(element, "a, button") === top) ? null : (top ?? undefined);
  };
  if (hit() === null) return null;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const top = hit();
  if (!top) return null;
  const isOwn = closest(top, "label")?.control === element || (isField(element) && isInside(top, parentOf(element)) && textOf(top).length < 60 && !isControl(top));
  return { own: isOwn, text: textOf(closest(top, "dialog, [role=dialog]") ?? top).slice(0, 100) };
};

const DECLINES = /^(reject|decline|deny|refuse|(use |accept |allow )?(only |strictly )*(necessary|essential|required)|(alle )?ablehnen|nur (notwendige|erforderliche)|(tout )?refuser|rechazar|rifiuta|weigeren)/i;
const AGREES = /^(accept|allow|agree|i (agree|accept|understand)|got it|ok(ay)?\b|close|(alle )?akzeptieren|zustimmen|(tout )?accepter|aceptar|accetta|accepteren)/i;

// The button that puts a cookie banner away, giving as little consent as it offers.
api.consent = () => {
  const isInBanner = (button) => {
    for (let node = parentOf(button); node; node = parentOf(node)) {
      const floats = ["fixed", "sticky", "absolute"].includes(getComputedStyle(node).position) || (node === document.body && window !== top);
      if (floats && /cookie/i.test(textOf(node)) && textOf(node).length < 4000) return true;
    }
    return false;
  };
  const buttons = all("button, a, [role=button], [type=button], [type=submit]").filter(isShown);
  const named = (pattern) => buttons.find((button) => pattern.test(nameOf(button)) && isInBanner(button));
  const button = named(DECLINES) ?? named(AGREES);
  return button ? describe(button) : null;
};

api.options = (select) => [...select.options].map((it) => ({ label: tidy(it.label), value: it.value, disabled: it.disabled }));

api.choose = (select, wanted) => {
  const grades = [...select.options].map((it) => (it.disabled ? 0 : likeness(tidy(it.label), wanted) || (it.value === wanted ? 1.5 : 0)));
  const best = Math.max(0, ...grades);
  return grades.flatMap((grade, index) => (best && grade === best ? [index] : []));
};

api.ticked = (element) =>
  element.checked ?? (element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed")) === "true";

// The one-character boxes of a split code, starting with this one.
api.boxes = (field) => {
  const isBox = (it) => isTyped(it) && isShown(it) && (it.maxLength === 1 || it.getBoundingClientRect().width < 70);
  for (let node = parentOf(field), depth = 0; isBox(field) && node && depth < 4; node = parentOf(node), depth++) {
    const boxes = [...node.querySelectorAll("input")].filter(isBox);
    if (boxes.length >= 4) return boxes[0] === field ? boxes.map(numberOf) : [];
  }
  return [];
};

// For fields that only a date picker fills.
api.assign = (field, value) => {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, value);
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
};

const secretFields = new WeakSet();
api.conceal = (field) => {
  secretFields.add(field);
  field.style.setProperty("-webkit-text-security", "disc", "important");
};

// Python looks through these texts for secrets, so that no secret is ever sent into a page.
let veilable = []; // Each is a text, and a function that hides it and gives the way back.
let unveilers = [];
const dotOut = (element) => () => {
  element.style.setProperty("-webkit-text-security", "disc", "important");
  return () => secretFields.has(element) || element.style.removeProperty("-webkit-text-security");
};
const blank = (holder, property) => () => {
  const was = holder[property];
  holder[property] = "about:blank";
  return () => (holder[property] = was);
};
api.texts = (forPrint) => {
  const own = (it) => (it.matches(FIELDS) ? it.value : [...it.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join(""));
  const elements = everything().filter((it) => !it.matches(UNREAD));
  veilable = elements.map((it) => [own(it), dotOut(it)]);
  if (forPrint) { // A PDF also holds the title, and where each link leads.
    const links = elements.filter((it) => it instanceof HTMLAnchorElement && it.href);
    veilable.push([document.title, blank(document, "title")], ...links.map((it) => [it.href, blank(it.attributes.href, "value")]));
  }
  veilable = veilable.filter(([text]) => text.trim().length > 3);
  return veilable.map(([text]) => text);
};
api.veil = (indexes) => {
  for (const unveil of unveilers) unveil();
  unveilers = indexes.map((index) => veilable[index][1]());
};

api.scroll = (where) => {
  const scrolls = (it) => it.scrollHeight > it.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(it).overflowY);
  const root = document.scrollingElement;
  const panes = root.scrollHeight > innerHeight + 20 ? [] : everything().filter(scrolls);
  const pane = panes.sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0] ?? root;
  const screen = Math.min(pane.clientHeight, innerHeight) * 0.9;
  const by = { down: screen, up: -screen, bottom: pane.scrollHeight, top: -pane.scrollHeight }[where] ?? Number(where);
  pane.scrollBy({ top: by, behavior: "instant" });
};

api.storage = () => {
  try {
    return { origin: location.origin, local: Object.entries(localStorage), session: Object.entries(sessionStorage) };
  } catch {
    return null; // A sandboxed or blank page has none.
  }
};

api.text = () => (document.body ? textOf(document.body) : "");
api.origin = () => origin;
api.isShown = (element) => faceOf(element) === element;
api.holds = (element, number) => Boolean(api.element(number)) && isInside(api.element(number), element);
api.isPicker = (field) =>
  field.hasAttribute("aria-haspopup") || /date|picker|calendar|flatpickr|time/i.test(`${field.className} ${field.id} ${field.name} ${nameOf(field) || textBeside(field)}`);

api.blob = async (url) => {
  const blob = await fetch(url).then((reply) => reply.blob(), () => null);
  if (!blob) return null;
  const reader = new FileReader();
  await new Promise((resolve) => { reader.onload = resolve; reader.readAsDataURL(blob); });
  return { type: blob.type, data: reader.result.slice(reader.result.lastIndexOf(",") + 1) };
};
api.isClickable = (element) => isControl(element) || getComputedStyle(element).cursor === "pointer";
