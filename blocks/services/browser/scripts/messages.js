// What a page says of how things went.

import { digest, pageDigests, storedValues, visibleText } from "./digests.js";
import {
  all,
  closest,
  everything,
  FIELDS,
  HEADINGS,
  isShown,
  parentOf,
  ROWS,
  textOf,
  tidy,
} from "./elements.js";
import { fieldName, shownFields } from "./forms.js";
import { hasOwnText } from "./layout.js";
import { remarks } from "./remarks.js";
import { showsAnything } from "./sign-in-outcome.js";
import { countHandOvers, hasTimerRunning } from "./stillness.js";
import {
  ANNOUNCED,
  isDataOrControl,
  isGoodNews,
  isMarkedWrong,
  LONGEST_MESSAGE,
  markedMessages,
} from "./tones.js";
import {
  AT_WORK,
  FAILURE,
  FLAT_REFUSAL,
  GOOD_NEWS,
  HOLDS_BACK,
  INVITES,
  LEFT_UNDONE,
  NOT_DONE,
  OBJECTION,
  OUTCRY,
  PROGRESS,
  REFUSAL,
  SETBACK,
  SHORTFALL,
  SIGNED_OUT,
  saysDone,
  THANKS,
  UNDO,
  YES,
} from "./wordings.js";

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const LONGEST_QUESTION = 250;

const documentId = Math.random().toString(36).slice(2);
let rejectedFields = [];
addEventListener("invalid", (event) => rejectedFields.push(event.composedPath()[0]), true);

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

// A record may be called "Are you sure?", and a button says "Save anyway".
function demandsIn(sentences) {
  const isDemand = (it) => it.matches("button") || !(isDataOrControl(it) || closest(it, ROWS));
  const worded = sentences.filter((line) => HOLDS_BACK.test(line)).slice(0, 5);
  return worded.filter((line) => holdersInSight(line).some(isDemand));
}

const isProgress = (line) =>
  AT_WORK.test(line) &&
  PROGRESS.test(line) &&
  !INVITES.test(line) &&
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
    remarks: remarks(messages.filter((it) => it.tone === "error").map((it) => it.element)),
    shortfalls: plainlySaid(sentences, SHORTFALL),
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
    demands: demandsIn(sentences),
    // A dialog whose button turns into "Loading" is no new one.
    dialogs: all(DIALOGS)
      .filter(isShown)
      .map((it) => textOf(it, false, (part) => part.matches("button")).slice(0, 300)),
    length: text.length,
    shows_anything: text.trim() !== "" || showsAnything(),
    opening: tidy(text.slice(0, 2000)).slice(0, 300),
  };
}

export const soundsLikeRefusal = (text) =>
  [REFUSAL, FLAT_REFUSAL, SETBACK].some((it) => it.test(text)) &&
  !isGoodNews(text) &&
  !saysDone(text);
