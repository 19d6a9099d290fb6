// What a page says of how things went.

import { digest, pageDigests, storedValues, visibleText } from "./digests.js";
import {
  all,
  attribute,
  CELLS,
  classesOf,
  closest,
  everything,
  FIELDS,
  HEADINGS,
  isDisabled,
  isField,
  isInside,
  isShown,
  nameOf,
  parentOf,
  ROWS,
  roleOf,
  TICKED_ROLES,
  textOf,
  tidy,
  widgetOf,
} from "./elements.js";
import { dateIn } from "./field-groups.js";
import { hasOwnText } from "./layout.js";
import { columnOf, textBeside } from "./nearby-text.js";
import { isOnlyIcon } from "./seen-text.js";
import { countHandOvers, hasTimerRunning } from "./stillness.js";
import {
  ASKS_IF_SURE,
  AT_WORK,
  DENIAL,
  FAILURE,
  FLAT_REFUSAL,
  GOOD_NEWS,
  LEFT_UNDONE,
  NOT_DONE,
  OBJECTION,
  OUTCRY,
  PROGRESS,
  REFUSAL,
  SIGNED_OUT,
  THANKS,
  UNDO,
  YES,
} from "./wordings.js";

const ANNOUNCED = "[role=alert], [role=alertdialog], [role=status], [aria-live], output";
const CLASS_WORDS =
  "error danger destructive invalid negative critical fail success alert notice toast flash message warning red";
const STATED_ERROR = ["data-type", "data-variant", "data-severity", "variant", "theme"]
  .flatMap((name) => [`[${name}=error]`, `[${name}=danger]`])
  .join(", ");
const MARKED = [
  ANNOUNCED,
  "[id*=error i], [style*=color], font[color]",
  STATED_ERROR,
  ...CLASS_WORDS.split(" ").map((word) => `[class*=${word} i]`),
].join(", ");
const ERROR_MARK = /(?<!no[-_]?)(error|danger(?!ous)|invalid|negative|critical|fail)/i;
const SUCCESS_MARK = /success|positive/i;
const BADGE = /badge|chip|pill|(^|[\s_-])tag\b/i;
const NAME_AND_COUNT = /^\p{L}+( \p{L}+)? ?\(?\d+\)?$/u;
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const LONGEST_MESSAGE = 600;
const LONGEST_QUESTION = 250;

const documentId = Math.random().toString(36).slice(2);
let rejectedFields = [];
addEventListener("invalid", (event) => rejectedFields.push(event.composedPath()[0]), true);

const fieldName = (field) =>
  (nameOf(field) || textBeside(field) || attribute(field, "placeholder")).replace(/[\s:*]+$/, "");
const shownFields = (box) => everything(box).filter((it) => isField(it) && isShown(it));

// A colour may be written in any space, such as oklch(), so it is painted and then looked at.
const paints = new Map();
function painted(colour) {
  if (!paints.has(colour)) {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    paints.set(colour, canvas.getImageData(0, 0, 1, 1).data);
  }
  return paints.get(colour);
}

function isRed(colour) {
  const [red, green, blue, alpha] = painted(colour);
  return alpha > 76 && red > 125 && green < red * 0.45 && blue < red * 0.5;
}

// The classes of the element, and of the boxes that hold nothing but its text.
function marksOf(element, text) {
  const marks = [];
  for (let node = element; node && marks.length < 4; node = parentOf(node)) {
    if (node !== element && textOf(node).length > text.length + 20) break;
    marks.push(`${classesOf(node)} ${attribute(node, "id")}`);
  }
  return marks.join(" ");
}

// A row may be marked "invalid" for its record's state, and a list may announce its changes.
function holdsRecords(element) {
  const isList = element.matches("table, tbody") && !ERROR_MARK.test(classesOf(element));
  if (!isList && !element.matches("tr, [role=row]")) return false;
  const cells = [...element.querySelectorAll("td, [role=cell], [role=gridcell]")].slice(0, 8);
  return cells.filter((it) => textOf(it) && columnOf(it)).length > 2;
}

const isTickBox = (field) => TICKED_ROLES.includes(roleOf(field));

// A red "Overdue" in a list is data, and a red "Delete" is a button.
function isDataOrControl(element) {
  if (closest(element, "a[href], button, [role=button], .btn, option, nav")) return true;
  const tab = element.querySelector("a[href], button");
  if (tab && textOf(tab) === textOf(element) && NAME_AND_COUNT.test(textOf(tab))) return true;
  const cell = closest(element, CELLS);
  const isInList = cell && columnOf(cell) && shownFields(parentOf(cell)).every(isTickBox);
  return (
    isInList || holdsRecords(element) || element.matches(FIELDS) || shownFields(element).length > 0
  );
}

const isInSentence = ({ previousSibling, nextSibling }) =>
  [previousSibling, nextSibling].every((it) => /\p{L}/u.test(it?.data ?? ""));

function toneOf(element, text) {
  const marks = marksOf(element, text);
  const isAnnounced = Boolean(closest(element, ANNOUNCED)) || /alert|toast|flash/i.test(marks);
  if (BADGE.test(marks)) return "";
  if (SUCCESS_MARK.test(marks) && !ERROR_MARK.test(marks)) return "good";
  if (!/\p{L}{2}/u.test(text) || element.matches("label:not([class*=error])")) return "";
  if (/^(none|no errors?|ok)\.?$/i.test(text)) return "";
  if (ASKS_IF_SURE.test(text) && !REFUSAL.test(text)) return "";
  if (ERROR_MARK.test(marks) || element.matches(STATED_ERROR)) return "error";
  const style = getComputedStyle(element);
  const isStressed = isInSentence(element) && !REFUSAL.test(text);
  if (!isStressed && (isRed(style.color) || isRed(style.backgroundColor))) return "error";
  if ((isAnnounced || /message|warning|notice/i.test(marks)) && LEFT_UNDONE.test(text))
    return "error";
  if (/warning/i.test(marks)) return NOT_DONE.test(text) ? "error" : "";
  return isAnnounced && REFUSAL.test(text) ? "error" : "";
}

export const isGoodNews = (text) =>
  GOOD_NEWS.test(text) && !DENIAL.test(text) && !REFUSAL.test(text);

// A dialog may have only its title marked as an error, and the reason under that.
function withItsReason({ element, text }) {
  const dialog = element.querySelector(HEADINGS) && closest(element, DIALOGS);
  if (!dialog || dialog.querySelector(FIELDS)) return text;
  return textOf(dialog, false, (part) => part.matches("button, .btn")).slice(0, LONGEST_MESSAGE);
}

// The name of the one field that a message stands beside.
function fieldBeside(message) {
  for (let box = parentOf(message), depth = 0; box && depth < 2; box = parentOf(box), depth++) {
    if (box.matches("form, body") || box.querySelector("form, [type=submit], button:not([type])"))
      break;
    const fields = shownFields(box);
    if (fields.length) return fields.length === 1 ? fieldName(fields[0]) : "";
  }
  return "";
}

const isMarkedWrong = (field) =>
  (attribute(field, "aria-invalid") === "true" || ERROR_MARK.test(classesOf(field))) &&
  isShown(field);

// Often only a field or its box is marked as wrong, and that turns the plain text beside it red.
function redWordsAtWrongFields() {
  const boxOf = (it) => (isField(it) ? (parentOf(parentOf(it)) ?? parentOf(it)) : it);
  const boxes = all("[aria-invalid=true], [class*=error i], [class*=invalid i], [class*=danger i]")
    .slice(0, 200)
    .map(boxOf)
    .filter((box) => !box.matches("form, body") && box.querySelector(FIELDS));
  return [...new Set(boxes)]
    .flatMap((box) => [...box.querySelectorAll(":not(:has(*), label *, legend, legend *)")])
    .filter((it) => it.textContent.trim() && isRed(getComputedStyle(it).color));
}

function markedMessages() {
  const described = all("[aria-invalid=true]").flatMap((field) =>
    attribute(field, "aria-errormessage")
      .split(" ")
      .map((id) => field.getRootNode().getElementById(id))
      .filter(Boolean),
  );
  const candidates = [...all(MARKED), ...described, ...redWordsAtWrongFields()];
  const found = [];
  for (const element of new Set(candidates.slice(0, 2000))) {
    if (!isShown(element) || element.textContent.length > LONGEST_MESSAGE * 5) continue;
    const text = textOf(element);
    if (!text || text.length > LONGEST_MESSAGE || isDataOrControl(element)) continue;
    if (isOnlyIcon(element) && closest(element, CELLS)) continue;
    const tone = described.includes(element) ? "error" : toneOf(element, text);
    if (tone) found.push({ element, text, tone });
  }
  const holdsAnother = (outer) =>
    found.some((it) => it !== outer && isInside(it.element, outer.element));
  return found.slice(0, 100).filter((it) => !holdsAnother(it));
}

// An editor's Undo button is no offer: it stands in a tool bar, and not in a passing message.
function undoOffers() {
  const isInMessage = (it) =>
    closest(it, `${ANNOUNCED}, [class*=toast i], [class*=snack i], [class*=notif i]`);
  return all("button, a, [role=button]")
    .filter((it) => UNDO.test(tidy(it.textContent)) && isShown(it) && isInMessage(it))
    .map((it) => textOf(it));
}

// "Sure to delete?" with its buttons, in a bubble or in the row: no role need mark it.
function openQuestions() {
  const answers = all("button, a, [role=button], [type=button], [type=submit]").filter(
    (it) => YES.test(tidy(it.value || it.textContent)) && isShown(it),
  );
  const questionAround = (answer) => {
    for (let box = parentOf(answer), depth = 0; box && depth < 4; box = parentOf(box), depth++) {
      const text = textOf(box);
      if (text.length > LONGEST_QUESTION || shownFields(box).length) break;
      if (text.includes("?")) return [text];
    }
    return [];
  };
  return [...new Set(answers.slice(0, 20).flatMap(questionAround))];
}

// The page's text includes what has faded away.
function holdersInSight(line) {
  const holds = (it) => hasOwnText(it) && line.includes(tidy(it.textContent).slice(0, 30));
  return everything().filter((it) => holds(it) && it.checkVisibility({ opacityProperty: true }));
}

// The sentences with that wording which are in sight, and are no list's data.
function plainlySaid(sentences, wording) {
  const says = (it) => wording.test(textOf(it)) && !isDataOrControl(it);
  const worded = sentences.filter((line) => wording.test(line)).slice(0, 5);
  return worded.filter((line) => holdersInSight(line).some(says));
}

// A record in a list may be called anything, and a line of help says what would happen "if".
function flatRefusals(sentences) {
  const isRecord = (it) => {
    const row = closest(it, `${ROWS}, pre, blockquote`);
    return (
      Boolean(row) && (row.querySelector("a[href], time") !== null || row.matches("blockquote"))
    );
  };
  const isRefusal = (line) =>
    FLAT_REFUSAL.test(line) && !/\b(if|when|unless|wenn|si)\b/i.test(line);
  const isSaid = (it) => !isDataOrControl(it) && !isRecord(it) && !closest(it, "label, th");
  return sentences
    .filter((line) => isRefusal(line) && holdersInSight(line).some(isSaid))
    .slice(0, 5)
    .map((text) => ({
      text,
      wording: text.match(FLAT_REFUSAL)[0],
      field: "",
    }));
}

const isProgress = (line) =>
  AT_WORK.test(line) &&
  PROGRESS.test(line) &&
  holdersInSight(line).some((it) => PROGRESS.test(it.textContent) && !closest(it, "a[href]"));

// Each call also hands over the fields that the browser's own check has rejected since the last.
export function pageReport() {
  const text = visibleText();
  const lines = text.split("\n").map(tidy);
  const sentences = lines.filter((line) => line && line.length < 300);
  const messages = markedMessages();
  const rejected = rejectedFields.filter((field) => field.validationMessage);
  rejectedFields = [];
  // "Please review. Thanks!"
  const isOnlyPolite = (line) =>
    !GOOD_NEWS.test(line.replace(THANKS, "")) &&
    messages.some((it) => it.tone === "error" && it.text.includes(line));
  return {
    document: documentId,
    ...pageDigests(text),
    storage: digest(storedValues()),
    hand_overs: countHandOvers(),
    has_timer: hasTimerRunning(),
    errors: messages
      .filter((it) => it.tone === "error")
      .map((it) => ({
        text: withItsReason(it),
        field: fieldBeside(it.element),
        is_worded: REFUSAL.test(it.text) || LEFT_UNDONE.test(it.text),
        is_notice: Boolean(
          closest(
            it.element,
            `${ANNOUNCED}, [class*=alert], [class*=flash], [class*=message], [class*=toast]`,
          ),
        ),
        is_in_dialog: Boolean(closest(it.element, "dialog, [role=dialog], [role=alertdialog]")),
      })),
    good_news: [
      ...messages.filter((it) => it.tone === "good").map((it) => it.text),
      ...sentences.filter((line) => isGoodNews(line) && !isOnlyPolite(line)).slice(0, 50),
    ],
    complaints: sentences.filter((line) => REFUSAL.test(line)).slice(0, 50),
    failures: sentences.filter((line) => FAILURE.test(line) || NOT_DONE.test(line)).slice(0, 50),
    flat_refusals: flatRefusals(sentences),
    outcries: plainlySaid(sentences, OUTCRY),
    objections: plainlySaid(sentences, OBJECTION),
    fields_shown: all(FIELDS).filter(isShown).length,
    wrong_fields: all(FIELDS).filter(isMarkedWrong).map(fieldName),
    lapses: sentences.filter((line) => SIGNED_OUT.test(line)),
    rejected: rejected.map((field) => `${fieldName(field)}: ${field.validationMessage}`),
    progress: [
      ...sentences.filter(isProgress),
      ...all("[aria-busy=true], [role=progressbar]:not([aria-valuenow])")
        .filter((it) => isShown(it) && it.checkVisibility({ opacityProperty: true }))
        .map(() => "busy"),
    ],
    undo_offers: undoOffers(),
    questions: openQuestions(),
    // A dialog whose button turns into "Loading" is no new one.
    dialogs: all(DIALOGS)
      .filter(isShown)
      .map((it) => textOf(it, false, (part) => part.matches("button")).slice(0, 300)),
    length: text.length,
    opening: tidy(text.slice(0, 2000)).slice(0, 300),
  };
}

export const soundsLikeRefusal = (text) =>
  (REFUSAL.test(text) || FLAT_REFUSAL.test(text)) && !isGoodNews(text);

// Whether a click on this sends its form.
export const submitsForm = (element) =>
  Boolean(element.form) && ["submit", "image"].includes(element.type);

// What a field shows. A widget may show its value in a box around its input.
export function shownValue(field) {
  const own = field.matches(FIELDS) ? field.value : dateIn(field) || textOf(field);
  // What a field has taken may stand beside it as a list of its own.
  const isItsList = (it) => it.matches("[role=listbox]") && isInside(it, widgetOf(field));
  const isOther = (it) => !isInside(it, field) && !isInside(field, it) && !isItsList(it);
  let box = field;
  for (let depth = 0; depth < 4; depth++) {
    const outer = parentOf(box);
    if (!outer || outer.matches("form, body") || shownFields(outer).some(isOther)) break;
    box = outer;
  }
  const chosen = [...(field.selectedOptions ?? [])].map((option) => tidy(option.label));
  const isOpenList = (part, style) =>
    /absolute|fixed/.test(style.position) && Boolean(part.querySelector("[role=option]"));
  return { own, chosen, around: textOf(box, false, isOpenList).slice(0, 2000) };
}

export function leaveField(field) {
  if (isInside(field.getRootNode().activeElement, field)) field.getRootNode().activeElement.blur();
}

// A widget may rewrite its value only when the mouse goes down elsewhere, as it will on this button.
export function pressBeside(button) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    parentOf(button).dispatchEvent(new Kind(type, { bubbles: true, composed: true }));
  }
}

export const leadsToPage = (element) =>
  element.matches("a[href]:not([href^='#'], [href^='javascript:'], [href=''], [data-method])");

// Enter sends such a field's form. Elsewhere it may pick a suggestion or end an edit in place.
export const submitsOnEnter = (field) =>
  Boolean(field.form) && field.matches("input:not([role=combobox], [aria-autocomplete], [list])");

export const isSwitchedOff = (element) => isDisabled(element) && isShown(element);
