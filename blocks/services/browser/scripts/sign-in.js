// Recognises sign-in forms.

import { codeBoxes, pageText } from "./actions.js";
import {
  all,
  attribute,
  closest,
  everything,
  HEADINGS,
  isControl,
  isField,
  isInside,
  isShown,
  isTyped,
  labelOf,
  nameOf,
  parentOf,
  roleOf,
  textOf,
  tidy,
} from "./elements.js";
import { describe } from "./facts.js";
import { precedes } from "./layout.js";
import { textBeside } from "./nearby-text.js";

const SIGN_IN =
  /\b(sign|log)[ -]?(in|on)\b|anmelden|einloggen|connexion|se connecter|iniciar sesi|acceder|accedi|inloggen|entrar|zaloguj|logga in|войти|登录|登入|ログイン|로그인/i;
const SIGN_OUT =
  /\b(sign|log)[ -]?(out|off)\b|abmelden|ausloggen|d[ée]connexion|se d[ée]connecter|cerrar sesi|uitloggen/i;
const SIGN_UP = /\b(sign[ -]?up|regist|create (an |your )?account|subscribe|newsletter|search)/i;
const GO_ON =
  /^(next|continue|submit|verify|confirm|ok|go|enter|unlock|weiter|suivant|continuar)\b/i;
const SIDETRACK =
  /forgot|reset|cancel|back\b|show|hide|resend|passkey|\b(magic|sign.?in|log.?in) link\b|\bwith (?!password|e-?mail)|\bsso\b/i;
const HELPS = /help|clear|language|keyboard|option/i;
const AS_GUEST = /\b(guest|demo|anonymous\w*|gast)\b/i;
const PASSWORD = /^\W*(password|passwort|kennwort|mot de passe|contraseña|wachtwoord)\W*$/i;
const USES_PASSWORD = /^(use|continue with) (a |your |my )?(e-?mail and )?password$/i;
const USER_NAME = /user|login|e-?mail|benutzer|usuario/i;
const USER = /user|login|e-?mail|account|customer|member|identifi|benutzer|kunden|usuario|\bid\b/i;
const CODE =
  /one.?time|\bt?otp\b|2fa|mfa|two.?(factor|step)|passcode|authenticat|verification|(security|sms|login|access|digit).?code|^\W*(enter )?(the |your )?code\b/i;

const SENDS_A_CODE = /\b(sent|verif|authenticat|sms|digits?|two.?(factor|step)|one.?time|2fa)/i;

const hintsOf = (field) => [
  labelOf(field) || textBeside(field),
  ...["placeholder", "name", "id", "autocomplete", "type"].map((name) =>
    attribute(field, name).replace(/_/g, " "),
  ),
];
export const mentions = (field, pattern) => hintsOf(field).some((hint) => pattern.test(hint));
export const buttonsIn = (scope) =>
  everything(scope).filter((it) => isShown(it) && isControl(it) && !isField(it));

// The field's form or, on pages without one, the nearest box that also has a button.
export function formOf(field) {
  let node = field.form ?? parentOf(field);
  while (
    !field.form &&
    parentOf(node) &&
    !buttonsIn(node).some(
      (it) => roleOf(it) === "button" && !SIDETRACK.test(nameOf(it)) && nameOf(it),
    )
  )
    node = parentOf(node);
  return node;
}

function submitOf(field) {
  const form = formOf(field);
  const buttons = [
    ...new Set([
      ...buttonsIn(form),
      ...[...(field.form?.elements ?? [])].filter((it) => roleOf(it) === "button" && isShown(it)),
    ]),
  ];
  const merit = (button) => {
    const name = nameOf(button);
    if (SIDETRACK.test(name) || SIGN_UP.test(name)) return 0;
    const named = SIGN_IN.test(name) ? 4 : GO_ON.test(name) ? 3 : 0;
    const submits = button.form && ["submit", "image"].includes(button.type) ? 2 : 0;
    const follows = precedes(field, button);
    if (AS_GUEST.test(name)) return named + submits ? 1 : 0;
    return (
      named + submits && named + submits + (follows ? 3 : 0) + (roleOf(button) === "button" ? 1 : 0)
    );
  };
  const best = buttons.filter(merit).sort((a, b) => merit(b) - merit(a))[0];
  // With no button that sends a form, Enter may do nothing.
  const others = buttons.filter(
    (it) =>
      textOf(it) &&
      !it.href &&
      it.type !== "reset" &&
      !SIDETRACK.test(nameOf(it)) &&
      !SIGN_UP.test(nameOf(it)),
  );
  return (
    best ??
    (field.type === "password" && others.length === 1 && !HELPS.test(nameOf(others[0]))
      ? others[0]
      : undefined)
  );
}

// Some forms hide the password by a style, to keep the browser from storing it.
const isMasked = (field) =>
  getComputedStyle(field).getPropertyValue("-webkit-text-security") !== "none" &&
  mentions(field, PASSWORD);

// A field that nobody sees, which catches robots or the browser's own filling in.
function isDecoy(field) {
  const isFaded = getComputedStyle(field).opacity === "0";
  return field.tabIndex < 0 && (isFaded || field.clientHeight < 4);
}

function passwordStep(fields) {
  const passwords = fields.filter(
    (it) => (it.type === "password" || isMasked(it)) && !mentions(it, /one.?time|\bt?otp\b/i),
  );
  const alone = passwords.filter(
    (it) => passwords.filter((other) => formOf(other) === formOf(it)).length === 1,
  );
  const merit = (field) => {
    const names = buttonsIn(formOf(field))
      .filter((it) => roleOf(it) === "button")
      .map(nameOf);
    const signsIn = names.some((name) => SIGN_IN.test(name)) ? 2 : 0;
    const signsUp = names.some((name) => SIGN_UP.test(name)) ? 2 : 0;
    const isNew = mentions(field, /new.password/i) ? 1 : 0;
    return signsIn - signsUp - isNew;
  };
  const password = alone.filter((it) => merit(it) >= -1).sort((a, b) => merit(b) - merit(a))[0];
  if (!password) return null;
  const others = fields.filter(
    (it) =>
      (it.type !== "password" && it !== password && isInside(it, formOf(password))) ||
      (it.form && it.form === password.form && it !== password),
  );
  const before = others
    .filter(
      (it) => fields.indexOf(it) < fields.indexOf(password) && !mentions(it, /search|captcha/i),
    )
    .reverse();
  const needed = before.filter((it) => !mentions(it, /optional/i));
  const user =
    before.find((it) => it.autocomplete === "username") ??
    needed.find((it) => USER_NAME.test(hintsOf(it)[0])) ??
    needed.find((it) => mentions(it, USER)) ??
    needed.find((it) => mentions(it, /^\W*name\W*$/i)) ??
    before[0] ??
    others.find((it) => mentions(it, /^\W*user ?(name)?\W*$/i));
  const code = others.find((it) => it !== user && mentions(it, CODE) && !mentions(it, /captcha/i));
  return { step: "password", user, password, code };
}

function codeStep(fields) {
  const isAsked = () => /code/i.test(pageText()) && CODE.test(pageText());
  const code = fields.find(
    (it) =>
      !mentions(it, /captcha|search|promo|coupon|post|zip/i) &&
      (mentions(it, CODE) ||
        (codeBoxes(it).length && /code/i.test(pageText())) ||
        (fields.length === 1 && mentions(it, /code|token|\bpin\b/i) && isAsked())),
  );
  // Once signed in, a plain "Code" is a record's, unless the page says where to get it.
  const isPlain = code && !mentions(code, /one.?time|t?otp|2fa|mfa|verif|auth|security|sms/i);
  const isExplained = () => codeBoxes(code).length || SENDS_A_CODE.test(pageText());
  return code && (!isPlain || !offersSignOut() || isExplained()) && { step: "code", code };
}

// A page that has nothing but an address to give and a way on.
function asksOnlyWho(fields, titles) {
  const [field] = fields;
  const isAlone = fields.length === 1 && !all("select, textarea").some(isShown);
  const isForNews = /newsletter|subscribe|forgot|reset|invite|checkout/i.test(
    `${titles} ${labelOf(field)}`,
  );
  return (
    isAlone &&
    mentions(field, /e-?mail|user ?name/i) &&
    pageText().length < 1500 &&
    !(SIGN_UP.test(titles) || isForNews || offersSignOut())
  );
}

function userStep(fields) {
  const user = fields.find((field) => {
    const form = formOf(field);
    if (
      !mentions(field, USER) ||
      mentions(field, /search/i) ||
      fields.filter((it) => isInside(it, form)).length > 1
    )
      return false;
    const button = submitOf(field);
    const around = [
      document.title,
      location.pathname,
      ...all(HEADINGS)
        .filter(isShown)
        .map((it) => textOf(it)),
    ].join(" ");
    return (
      button &&
      (SIGN_IN.test(nameOf(button)) ||
        field.autocomplete.includes("username") ||
        (GO_ON.test(nameOf(button)) && (SIGN_IN.test(around) || asksOnlyWho(fields, around))))
    );
  });
  return user && { step: "user", user };
}

// The step of signing in that this frame shows, if any.
export function signInForm() {
  const fields = all("input").filter(
    (it) =>
      isTyped(it) &&
      isShown(it) &&
      !it.disabled &&
      !isDecoy(it) &&
      !(it.readOnly && (it.value || it.hasAttribute("aria-haspopup"))) && // Some unlock on focus.
      !closest(it, "[aria-hidden=true]"),
  );
  /** @type {{step: string, user?: any, password?: any, code?: any}} */
  const found = passwordStep(fields) || codeStep(fields) || userStep(fields);
  if (!found) return null;
  const { step, ...parts } = found;
  const main = parts.password ?? parts.code ?? parts.user;
  const present = Object.entries({ ...parts, submit: submitOf(main) }).filter(
    ([, element]) => element,
  );
  return {
    step,
    parts: Object.fromEntries(present.map(([part, element]) => [part, describe(element)])),
    signature: [
      location.host,
      step,
      ...[parts.user, main].map((it) => (it ? attribute(it, "name") || hintsOf(it)[0] : "")),
    ].join("|"),
    is_blank: !main.value,
  };
}

// A site may ask for a token first, and keep its form for passwords behind a link.
export function wayToPassword(field) {
  if (!mentions(field, /token|api.?key/i) || mentions(field, /password.+token|token.+password/i))
    return null;
  return wayToPasswordForm(/user ?name|password|credentials/i);
}

function wayToPasswordForm(words) {
  const leadsThere = (it) => words.test(nameOf(it));
  const way = buttonsIn(document).find(
    (it) => leadsThere(it) && !/forgot|reset|show|hide/i.test(nameOf(it)),
  );
  return way ? describe(way) : null;
}

export function signInLink() {
  const links = buttonsIn(document).filter(
    (it) => SIGN_IN.test(nameOf(it)) && nameOf(it).length < 30 && !SIDETRACK.test(nameOf(it)),
  );
  const [way] = [...links, ...all("details:not([open]):has([type=password]) > summary")];
  return way ? describe(way) : wayToPasswordForm(USES_PASSWORD);
}

// Menus often hide the way out, so hidden controls count too.
export const waysOut = () =>
  all("a, button, [type=submit], [role=menuitem]").filter((it) =>
    SIGN_OUT.test(`${tidy(it.textContent).slice(0, 40)} ${it.value ?? ""}`),
  );
export const offersSignOut = () => waysOut().length > 0;
export const showsSignOut = () => waysOut().some(isShown);

// A user's name that the form has chosen or fixed, where none can be typed.
export function accountBeside(password) {
  const isFixed = (it) => it.matches("select, input[readonly]") && it.value && isShown(it);
  const field = everything(formOf(password)).find((it) => isFixed(it) && mentions(it, USER_NAME));
  return field ? describe(field) : null;
}

// The name of a field without which the browser will not send the form.
export function unmetField({ form }) {
  const fields = form && !form.noValidate ? [...form.elements] : [];
  const field = fields.find((it) => it.willValidate && it.validity.valueMissing && isShown(it));
  return field ? hintsOf(field).find(Boolean) : "";
}
