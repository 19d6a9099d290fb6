// What a site makes of a sign-in: complaints, further demands, and walls against robots.

import { pageText } from "./actions.js";
import {
  all,
  closest,
  everything,
  FIELDS,
  HEADINGS,
  isShown,
  nameOf,
  textOf,
  UNREAD,
} from "./elements.js";
import { linesIn } from "./seen-text.js";
import { buttonsIn, waysOut } from "./sign-in.js";
import { anyOf } from "./wordings.js";

const SHORT_PAGE = 600; // Characters.
const COMPLAINT =
  /invalid|incorrect|wrong|not (valid|correct|recogni[sz]ed|found|match)|(do|did)(es)?n.t match|(log|sign).?in failed|authentication failed|bad credentials|no such user|onjuist|échec|denied|(?<!\d )locked|too many|unknown user|falsch|ungültig|fehlgeschlagen|incorrecte?|inválid/i;
const OF_THE_PAST = /\b(last|previous) (failed|unsuccessful|invalid)\b/i;
// These count only on a short page that has no way to sign out.
const TURNS_AWAY = anyOf([
  /\b(account|user) (is|has been|was) (\w+ )?(disabled|inactive|deactivated|suspended|blocked)/,
  /\baccount (is |has )?(not (yet )?(active|activated|approved)|expired|(a)?waiting)/,
  /\b(could ?n.t|could not|unable to|cannot) (sign|log) (you )?in\b/,
  /\bare not (authori[sz]ed|allowed|permitted) to (use|access)\b/,
  /\bdown for maintenance\b|^fatal error\b|^\{.*"error"\s*:\s*"\w/,
]);
const ASKS_MORE = anyOf([
  /\bpassword (has |is )?expired\b|\b(must|need to) (change|reset) your password\b/,
  /\bapprove (the|this|your) (request|sign.?in|log.?in)\b|\bcheck your (e-?mail|inbox|phone)\b/,
  /\b(security|secret) question\b|\balready (signed|logged) in (on|from|at|elsewhere)\b/,
]);
const WAY_IN = /^(sign|log)[ -]?(in|on)$/i;

// Messages that are marked as errors (`marked`), or that read like a refusal (`refusing`).
export function complaints(alerts = []) {
  const short = (elements) => [
    ...new Set(
      elements
        .filter(isShown)
        .map((it) => textOf(it))
        .filter((text) => text && text.length < 300 && !OF_THE_PAST.test(text)),
    ),
  ];
  const marked = all(
    "[role=alert], [class*=error i], [id*=error i], [class*=danger], [class*=invalid], [class*=negative]",
  );
  const worded = everything().filter(
    (it) =>
      !it.matches(UNREAD) &&
      !closest(it, "td, a") &&
      [...it.childNodes].some(
        (node) => node.nodeType === Node.TEXT_NODE && COMPLAINT.test(node.data),
      ),
  );
  // An application may tell screen readers each page's title as an alert.
  const isTitle = (it) => it.offsetWidth <= 1 && !COMPLAINT.test(textOf(it));
  const isMessage = (it) => !it.querySelector(FIELDS) && !it.matches("label") && !isTitle(it);
  const said = [...alerts.filter((it) => COMPLAINT.test(it)), ...short(marked.filter(isMessage))];
  return {
    marked: said,
    refusing: [...new Set([...said.filter((text) => COMPLAINT.test(text)), ...short(worded)])],
    is_short: pageText().length < SHORT_PAGE,
  };
}

// What kind of wall this frame shows, or "".
export function wall() {
  const isSolved = all("[name$=captcha-response], [name=cf-turnstile-response]").some(
    (it) => it.value,
  );
  const widgets = all(
    "iframe[src*=captcha]:not([src*='size=invisible']), iframe[title*=captcha i]:not([src*='size=invisible']), iframe[src*='challenges.'], .cf-turnstile, .h-captcha, div.g-recaptcha:not([data-size=invisible]), img[src*=captcha i], img[alt*=captcha i], input[name*=captcha i]",
  );
  if (!isSolved && widgets.some(isShown)) return "a CAPTCHA";
  const text = `${document.title} ${pageText()}`;
  const asks =
    /(verify|confirm|prove) (that )?you(.re| are) (a )?(human|not a (ro)?bot)|i.m not a robot|are you a (ro)?bot|checking your browser|unusual traffic|automated (access|requests|traffic)/i;
  return !isSolved && text.length < 1500 && asks.test(text) ? "a check against robots" : "";
}

// A form that is disabled or a spinner, while the site makes up its mind.
export const isBetweenSteps = () =>
  pageText().length < SHORT_PAGE &&
  (all("[type=password]:disabled, [aria-busy=true], [role=progressbar]").some(isShown) ||
    /\b(signing|logging) (you )?in\b|redirecting|please wait|loading/i.test(pageText()));

// In a menu that is shut, while the footer's "Login" is there for everyone.
const hasHiddenWayOut = () =>
  all("li > a[href]").some((it) => /(log|sign).?out\/?$/i.test(it.pathname));

// What speaks against being signed in, on a page that no longer has the form.
export function signsOfFailure() {
  const isShort = pageText().length < SHORT_PAGE;
  const isIn = waysOut().length > 0;
  const lines = isShort && document.body ? linesIn(document.body) : [];
  const titles = all(HEADINGS)
    .filter(isShown)
    .map((it) => textOf(it));
  const wantsPassword = all("[type=password]").filter(isShown).length > 1;
  const demands = isIn ? (wantsPassword ? titles : []) : lines;
  return {
    denial: (!isIn && lines.find((it) => TURNS_AWAY.test(it))) || "",
    demand: demands.find((it) => ASKS_MORE.test(it)) ?? "",
    offers_sign_in:
      !isIn && !hasHiddenWayOut() && buttonsIn(document).some((it) => WAY_IN.test(nameOf(it))),
  };
}

export const showsAnything = () =>
  Boolean(pageText().trim()) || all(`img, svg, canvas, embed, button, ${FIELDS}`).some(isShown);
