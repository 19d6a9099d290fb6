// The words by which pages refuse, ask, report success or say that they are at work.

export const anyOf = (patterns) => new RegExp(patterns.map((it) => it.source).join("|"), "i");

export const REFUSAL =
  /\b(errors?|invalid|incorrect|wrong|fail(s|ed|ure)|refused|rejected|denied|declined|unable|cannot|can.t|could ?n.t|could not|not (be )?(valid|saved|allowed|accepted|permitted|sent)|required|must|already (exists?|taken|been|in use)|duplicate|unknown|sorry|(is|are) (closed|locked)|exceeds?|insufficient|nothing (was|has been) (saved|sent)|please (correct|enter|fill|fix|choose|select)|enter a valid|there (was|were) (a|some) problems?)\b|fehler|ungültig|fehlgeschlagen|erforderlich|abgelehnt|erreur|invalide|obligatoire|échec|refusé|inválid|obligatori|rechazad|errore|non valid|ongeldig|mislukt|verplicht/i;
export const GOOD_NEWS =
  /\bthank(s| you)\b|\bsuccess|\b(has|have) been (saved|sent|created|added|updated|submitted|booked|received|paid)|\bwas (saved|sent|created|added|updated|submitted|booked|received)\b|^(saved|booked|paid|done|sent)\b|erfolgreich|vielen dank|gespeichert|avec succès|enregistrée?\b|con éxito|correctamente|con successo|succesvol|opgeslagen/i;
export const THANKS = /\bthank(s| you)\b|vielen dank/gi;
// A warning is no refusal, unless it says so.
export const NOT_DONE =
  /\b(not|nothing (was|has been)|n.t( be)?) (been )?(saved|sent|created|booked)|could not|already exists|rejected/i;
export const LEFT_UNDONE =
  /\b(not|n.t) (yet )?(be |been )?(saved|updated|changed|created|added|deleted|removed)\b|\bdo(es)?( not|n.t) match\b/i;
export const FAILURE =
  /\b(fail(ed|ure)|sorry|unable to|invalid|an error|errors? occurred)\b|fehlgeschlagen|ungültig|échec|échoué|invalide|inválid|non valid|mislukt|ongeldig/i;
export const OUTCRY =
  /^(could ?n.t|could not|unable to|failed to|cannot|(an? |fatal |database |sql )?error\b.{9}|(access|permission) denied|you (do not|don.t) have (the )?(permission|access|right))/i;
export const OBJECTION =
  /\b(error|invalid|(is|are) (required|needed|missing|mandatory|wrong|incorrect)|must (be|not|have|contain)|may not|not (allowed|valid|permitted|possible)|cannot|already (exists|taken|in use)|too (long|short|large))\b/i;
export const ASKS_IF_SURE = /\b(are you sure|do you (really )?want)\b.*\?/i;
export const SIGNED_OUT =
  /\b(been|are( now)?|were) (automatically )?(logged|signed) (out|off)|\bare not (logged|signed) in|nicht angemeldet|\bsession (has |is )?(expired|timed out|ended)|sitzung (ist )?abgelaufen|wurden (automatisch )?abgemeldet|session (a )?expiré|sesión (ha )?(caducad|expirad)|sessione (è )?scaduta|sessie (is )?verlopen/i;
export const AT_WORK =
  /^[\p{L} ]{3,40}(\.\.\.|…)|\bplease wait\b|\bbitte warten\b|\bveuillez patienter\b/iu;
export const INVITES = /^\s*(write|type|start|enter|add|say|tell|select|choose|continue)\b/i;
export const PROGRESS = /(?<!th)ing\b|wait|wird|warten|en cours|patienter|ando\b|endo\b|bezig/i;
export const UNDO = /^(undo|rückgängig( machen)?|annuler l.envoi|deshacer|ongedaan maken)$/i;
export const YES =
  /^(ok(ay)?|yes|confirm|ja|bestätigen|oui|confirmer|s[íì]|confirmar|conferma)(,|$)/i;
export const DENIAL = /\b(not|nothing|never|nicht|pas|niet|non)\b|n.t\b/i;

// So plain a refusal that it needs no colour or mark.
const FLAT_REFUSALS = [
  /\balready (exists?|(been )?(taken|registered|used)|in use)\b/,
  /\b(is|name) (taken|in use)\b/,
  /\bwith (this|that|the same) \w+ exists\b/,
  /\bduplicate (entry|key|value)\b/,
  /\b(access|permission) (is |was )?denied\b/,
  /\byou( are|.re) not (authori[sz]ed|allowed|permitted)\b/,
  /\byou (do not|don.t) have (the |sufficient )?(permission|access|right)/,
  /\byou (did not|didn.t|forgot to) (enter|give|specify|select|choose|fill)\b/,
  /\bplease (enter|provide|specify|choose) (a valid|another|a different)\b/,
  /\bsomething went wrong\b|\brequested url was rejected\b|\bis down for maintenance\b/,
  /^(could ?n.t|could not|unable to|failed to|invalid \w+) \w/,
  /^(traceback \(most recent|(fatal|software|database|internal server) error\b)/,
  /bereits (vergeben|vorhanden)|existiert bereits|keine berechtigung|existe déjà|ya existe/,
];
export const FLAT_REFUSAL = anyOf(FLAT_REFUSALS);

export const BY_ANOTHER = /\bby (another user|someone else)|\bsomeone else is\b/i;
// In a notice that follows a save, these say that it did not go through. Elsewhere they say little.
export const SETBACK = anyOf([
  /\b(is|are|was|were|has|have|did|does|do|may|will|could|can)( not|n.t)\b(?! be undone)/,
  /\bnot (enough|found|possible|allowed|permitted|authori[sz]ed|supported|available)\b/,
  /\bno (such|longer)\b|\bno \w+ (\w+ ){0,2}(selected|chosen|uploaded)\b/,
  /\b(unsuccessful|forbidden|unauthori[sz]ed|bad request|unavailable|offline|read-only|oops)\b/,
  /\b(expired|timed out|try again|mismatch|missing|aborted|discarded|blocked|exceeded)\b/,
  /\b(conflicts?|overlaps?|already)\b/,
  BY_ANOTHER,
  /\btoo (many|few|much|large|big|small|long|short|high|low|weak|early|late)\b/,
  /\bout of (range|stock)\b|\blimit (was |has been )?reached|\breached .{0,20}\blimit\b/,
  /\b(was|is) an? (issue|problem)\b|\bproblem occurred\b|\bshould (be|not)\b/,
  /\bplease (check|review) (your input|the (\w+ )?(fields?|form))|\bplease (complete|accept)\b/,
  /\bnicht (möglich|gespeichert|erlaubt|gefunden)|konnten? nicht|kann nicht|bitte (füllen|prüfen)/,
  /\bimpossib(le|ile)\b|n.a pas (pu|été)|veuillez (renseigner|saisir|corriger)/,
  /\bno se (pudo|puede|ha)\b|\bnon è (stato )?possibile|\b(kan|kon) niet\b|niet opgeslagen/,
]);

const THINGS = "(records?|rows?|items?|lines?|entries|entry|files?|objects?)";
const DONE =
  "(saved|created|added|updated|changed|deleted|removed|sent|submitted|booked|imported|uploaded|applied|approved|archived|queued|finished|completed)";

// Less was done than was asked for.
export const SHORTFALL = anyOf([
  new RegExp(`^(successfully )?${DONE} 0 \\w+[.!]?$`),
  new RegExp(`^(0 \\w+|no ${THINGS}) ((were|was|ha(s|ve) been) )?(${DONE}|affected)[.!]?$`),
  new RegExp(`\\b(?<part>\\d+) (out )?of (?!\\k<part>\\b)\\d+ (\\w+ ){0,2}${DONE}`),
  new RegExp(`\\b[1-9]\\d* (${THINGS} )?((were|was) )?(skipped|ignored|not ${DONE})`),
]);
export const NO_FAULTS = /\b(0|no|without) (errors?|failures?|failed)\b|\bcannot be undone\b/gi;
const ENDS_WITH_DONE = new RegExp(`\\b${DONE}( successfully)?$`, "i");
const IS_NO_REPORT = /\b(no|0|be|being|if|when|draft)\b/i;

// Like "Customer created. You must now sign in."
export function saysDone(text) {
  const [first] = text.split(/[.!](?:\s|$)/);
  const isDoubted = [IS_NO_REPORT, DENIAL, REFUSAL, SETBACK].some((it) => it.test(first));
  return ENDS_WITH_DONE.test(first) && !isDoubted;
}

// The site will go on only when it has had more.
export const HOLDS_BACK = anyOf([
  /\b(are you sure|do you (really|still) want|anyway|overwrite|sind sie sicher|trotzdem)\b.*\?$/,
  /^(\w+ ){1,2}anyway$/,
  /\b(check|review) (your|the) .{3,40}\b(and|then|before you) (click |press )?confirm/,
  /\b(enter|confirm) your password to (continue|confirm|proceed)\b/,
  /\b(sent|enter) (a|the|your) (\S+ )?code\b.*\bto (approve|confirm|authori[sz]e|continue)\b/,
  /\bverify (that )?you(.re| are) (a )?human\b/,
]);
