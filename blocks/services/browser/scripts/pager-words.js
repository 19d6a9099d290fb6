// The words and arrows on a pager's controls.

import { attribute, labelOf, nameOf, textOf, tidy } from "./elements.js";
import { drawnIn } from "./layout.js";
import { tooltipsOf } from "./other-names.js";

const oneOf = (patterns) => new RegExp(`^(${patterns.map((it) => it.source).join("|")})$`, "iu");

const ARROWS = /[-=]+>|<[-=]+|[‹›«»<>←→⟨⟩❮❯◀▶◄►|…[\]]|\.\.\./g;
export const NEXT = oneOf([
  /(go to )?(the )?next( (page|set|batch|results|rows|entries|records|items)| \(?\d+.*)?/,
  /following page|older( \p{L}+)?/u,
  /weiter|vor(wärts)?|nächste( seite| \d+)?|ältere( \p{L}+)?/u,
  /(page |\d+ )?suivante?s?|(página )?siguientes?|(pagina )?successiv[ao]|avanti/,
  /volgende( pagina)?|próxim[ao]( página)?|seguinte|nästa|neste|næste|seuraava/,
  /następna|další|következő|sonraki|далее|следующая|次へ|下一页|下一頁|다음/,
]);
export const BACK = oneOf([
  /(go to )?(the )?(prev(ious)?|first)( page| \d+.*)?|newer( \p{L}+)?/u,
  /zurück|(vorherige|erste)( seite)?|(page )?précédente?|(página )?anterior/,
  /(pagina )?precedente|vorige( pagina)?/,
]);
export const LAST = /^last( page)?$/i;
export const MORE = oneOf([
  /(load|show|view|see|fetch|display) (the )?(\d+ )?(more|older|earlier|next|additional|remaining)\b.{0,30}/,
  /(\+? ?\d+ )?more( results| rows| items| entries| records)?|load all/,
  /(mehr|weitere)( \p{L}+)? (laden|anzeigen)|(afficher|voir|charger) plus.*|plus de résultats/u,
  /(cargar|mostrar|ver) más.*|(carregar|mostrar|ver) mais|(carica|mostra) altr[oi].*/,
  /meer (laden|tonen)|(toon|laad) meer|visa fler|もっと見る|加载更多/,
]);
export const NOT_ROWS = /\b(filter|option|detail|info|action|setting|about|column|field)/i;

const wordsOf = (element) =>
  [nameOf(element), textOf(element), ...tooltipsOf(element)].map((text) =>
    tidy(text).replace(ARROWS, "").trim(),
  );
export const says = (element, pattern) => wordsOf(element).some((words) => pattern.test(words));
export const turnsPages = (control) => says(control, NEXT) || says(control, BACK);

// A control with only an arrow or a picture on it, which points that way.
export function pointsTo(control, glyphs, words) {
  const text = textOf(control);
  if (text && !/^[a-z]+_[a-z_]+$/.test(text)) return glyphs.test(text);
  if (labelOf(control)) return false;
  const marks = drawnIn(control).flatMap((it) =>
    ["class", "src", "href", "name", "icon", "data-icon", "data-testid"].map((name) =>
      attribute(it, name),
    ),
  );
  const code = `${text} ${marks.join(" ")}`;
  return words.test(code) && !/last|first|double/i.test(code);
}
