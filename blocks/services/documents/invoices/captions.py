"""The words of invoices in English, German, French, Dutch, Spanish and Italian.

They are matched against `plain` text, so they are in lower case and have no accents.
"""

import re
from functools import lru_cache

from blocks.language.months import without_accents


@lru_cache(maxsize=4096)
def _plain_sign(sign: str) -> str:
    special = {"º": "°", "№": "#", "’": "'"}
    return special.get(sign) or (without_accents(sign) or " ")[0]


def plain(text: str) -> str:
    """Sign for sign, so that a place in it is the same place in `text`."""
    return "".join(map(_plain_sign, text))


def words(*ways: str) -> re.Pattern[str]:
    """Any of these, as whole words. A space stands for whatever may part two words."""
    either = "|".join(ways).replace(" ", r"[\s.\-]{0,3}")
    return re.compile(rf"(?<![a-z])(?:{either})(?:(?![a-z])|(?<![a-z]))")


NO = r"(?:number|nummer|numero|num|n\.?ro|no|nr|n\s?\.?°|n(?=[.:\s])|#|id)"
CREDIT = (
    "credit (?:note|memo|invoice)|gutschrifts?|stornorechnungs?|rechnungskorrektur|avoir"
    "|korrekturrechnungs?|facture d'avoir|note de credit|credit (?:nota|fa[ck]tuur)|nota de credito"
    "|factura (?:rectificativa|de abono)|nota (?:di )?(?:credito|accredito)|adjustment note"
)
INVOICE = (
    f"(?:{CREDIT}|invoice|[a-z]*rechnungs?|honorarnote|note d'(?:honoraires|hotel)|[a-z]*fa[ck]tuur"
    "|facture(?: (?:acquittee|client|mobile|internet|fixe|simplifiee|de (?:vente|solde)))?"
    "|factura(?: (?:simplificada|completa|ordinaria|electronica|de venta))?"
    "|fattura(?: (?:elettronica|immediata|differita|accompagnatoria|di (?:cortesia|vendita)))?)"
)
BILL = (
    "(?:bill|billing|bolletta|receipt|document|doc|beleg|quittungs?|dokument|recu|note(?= n)"
    "|decompte|aanrekening|kwitantie|documento|ricevuta(?: fiscale)?|recibo|nota|folio"
    "|conto telefonico|parcella)"
)
SHORT = "(?:inv|re|rg|rech|rechn|rechng|fact|fac|fra|fatt|ft)"
OF = "(?:de la|de|della|del|di|du|d')?"
YOUR = (
    "(?:tax|vat|gst|sales|your|ihre|deine|uw|je|jouw|votre|ma|tu|su|la tua|final|order|guest|hotel"
    "|customer|commercial|service|monthly|paid|copy(?: of)?|duplicate|duplicata|copia(?: de| di)?)"
)
ORDER = "(?:purchase order|order|p o(?! box)|bestell(?:ung)?s?|commande|bestel|pedido|ordine)"
PAPER = (
    f"(?:{ORDER}|auftrags?|delivery(?: note)?|lieferscheins?|livraison|pakbon|albaran|ddt|contract"
    "|vertrags?|contrat|contrato|contratto|booking|buchungs?|reservation|reserva|prenotazione"
    "|reservering|ticket|quote|angebots?|devis|payment|transaction|mandate?s?)"
)
PARTY = "(?:customer|client[e]?|account|kunden|klant|debiteur(?:en)?|member|room|vat|tax)"

TITLE = words(rf"{INVOICE}(?: reference| ref| \(\d+\))?")
ANY_TITLE = words(INVOICE, BILL)
OWN_TITLE = words(f"(?:{YOUR} )?(?:{INVOICE}|{BILL})")
BARE_NUMBER = re.compile(rf"^(?:(?:serie ?[/y-] ?)?{NO}|serie ?[/y-] ?folio)(?![a-z])")
BILL_TITLE = re.compile(rf"^(?:{YOUR} )?(?!billing|note|nota.){BILL}(?![a-z])")
INVOICE_NUMBER = words(
    rf"{INVOICE}(?:\)| ?/ ?(?:{BILL}|statement|lieferschein|albaran|pakbon))? (?:\(\d+\) )?{NO}",
    f"{NO} {OF} (?:{INVOICE}|{SHORT})",
    f"{SHORT} {NO}|ref(?:erence|erencia)? {OF} factur[ae]",
)
BILL_NUMBER = words(f"{BILL} {NO}", f"{NO} {OF} {BILL}")
LESSER_NUMBERS = [  # The surer comes first.
    words(
        BILL_NUMBER.pattern,
        "(?:bill|statement) (?:reference|ref|number|no|#)",
        "document(?=:)",
    ),
    words(f"^(?:factur[ae]|fattura) {OF} (?!{PAPER}|{PARTY}|de |di )[a-z]{{4,}}\\s+{NO}"),
    BARE_NUMBER,
    BILL_TITLE,
]
DAY = "(?:date|datum|fecha|data)"
ISSUE = (
    "(?:issue|issuance|issuing|invoicing|emission|facturation|etablissement|emision|expedicion"
    "|facturacion|emissione|fatturazione|ausstellungs|ausstell|uitgifte)"
)
INVOICE_DATE = words(
    f"(?:{INVOICE}|{BILL}|{SHORT}|{ISSUE}|statement)"
    f"(?: ?/ ?[a-z]+| und (?:liefer|leistungs))? {DAY}",
    rf"(?:{DAY}|f(?=\.))(?: (?:and time|et heure|y hora|e ora))? (?:of|der|van)? {OF}"
    f" (?:{INVOICE}|{BILL}|{SHORT}|{ISSUE})(?: {OF} (?:{INVOICE}|{BILL}))?",
    "date (?:issued|invoiced|billed)|issued(?: on| at)?|(?:invoiced|billed) on|ausgestellt am",
    f"(?:{INVOICE} )?(?:(?:emise?|etablie?|facturee?) le|emess[ao] (?:il|in data)"
    "|e(?:mit|xped)id[ao] el)",
    "(?:emise?|emess[ao]|emitid[ao]|ausgestellt|invoiced|billed)(?= ?:)",
    "^(?:emission|emision|emissione)(?=:|$)|(?:uitgegeven|gefactureerd) op",
)
BARE_DATE = re.compile(rf"(?:^|(?<=[\d|·•,/-] )|(?<=/))(?:{DAY}|dated)(?![a-z])")
UNDER_A_TITLE = re.compile(r"^(?:vom|du|del|le|van|in data|en date du)\b(?!.* (?:bis|au|al|tot) )")
A_WEEKDAY = r"(?:\w+(?:day|tag|woch|di|manche|dag|menica)|mon|tue|wed|thu|fri|sat|sun)"
LESSER_DATES = [
    words("tax (?:point|date)(?: date)?"),
    re.compile(
        rf"^(?!(?:{A_WEEKDAY}|due),)(?:fait )?[a-z][a-z .'-]{{1,25}},(?: (?:den|le|a|il|li))?(?= )"
    ),
    re.compile(rf"^(?:[^,\d]+, )?(?!{A_WEEKDAY},)[a-z/-]+(?: \([a-z]+\))?, (?:den|le|li)(?= \d)"),
    re.compile(r"^(?:fait a [a-z '-]+ le|en [a-z ]+ a)(?= )"),
    UNDER_A_TITLE,
]
MADE_ON = words(
    "(?:edite|cree)e? le|date d'edition|erstellt am|erstell(?:ungs)?datum|aangemaakt op",
    "(?:date )?(?:created|generated)(?: on)?",
)
PRINTED_ON = words(
    "(?:date )?printed(?: on)?|print date|druckdatum|gedruckt am|imprimee? le|afdrukdatum",
    "fecha (?:de )?impresion|data (?:di )?stampa",
)
NEED_A_TITLE = [BARE_NUMBER, UNDER_A_TITLE]
NAMED = rf"(?:{INVOICE}|{BILL}) (?:{NO})?[\s.:#]*"
DATED = r" (?:vom|von|du|del|van|of|dated|from|de fecha|de(?=\s\d)|en date du|in data|d d)"
DUE_DATE = [
    words(
        "due date|date due|(?:payment )?due(?: on| by)?|(?:pay|payable) (?:by|before)|remit until",
        "fallig(?: am| bis)?|falligkeit(?:sdatum)?|zahlbar bis(?: zum)?|zahlungsziel",
        "(?:date d')?echeance|date limite de paiement|a (?:regler|payer) avant le",
        "verval (?:datum|dag)|(?:te )?betalen voor|(?:fecha de )?vencimiento|(?:data di )?scadenza",
    )
]
ORDER_NUMBER = [  # The buyer's own comes first.
    words(f"(?:purchase order|(?:your|customer) p o(?! box))(?: {NO})?", f"p o {NO}"),
    words(f"{ORDER} {NO}", f"{NO} {OF} {ORDER}", f"(?:your|ihre|votre|uw|su|vs) {ORDER}(?:ling)?"),
]
ANYWHERE = [*DUE_DATE, *ORDER_NUMBER]  # These also count in a sentence.
OTHER_PAPER = words(f"{PAPER}(?:{NO})?")
OTHER_NUMBER = words(f"(?:{PAPER}|{PARTY}) {NO}", f"{NO} {OF} (?:{PAPER}|{PARTY})")
TWO_WORDS = words(
    INVOICE_NUMBER.pattern,
    INVOICE_DATE.pattern,
    OTHER_NUMBER.pattern,
    f"{BILL} {NO}|(?:{PAPER}|due|arrival|departure) {DAY}",
)
OTHER_DAY = words(
    f"{PAPER}|due|check (?:in|out)|arrival|departure|fallig|anreise|abreise|zahlung|lieferung",
    "echeance|arrivee|depart|paiement|aankomst|vertrek|betaling|entrada|salida|vencimiento|pago",
    "arrivo|partenza|scadenza|pagamento",
)
OTHER_DAYS_HEADING = words(f"{OTHER_DAY.pattern}(?: details| information)?:?")
OTHER_DEADLINE = words("skonto|discount|escompte|korting|descuento|sconto|previous|renewal|was due")
ANOTHER_DOCUMENT = words(
    "original|previous|last|next|prior|related|corrects?|cancels?|against|replaces|refund|proforma",
    "zur?|ursprungliche?|letzten?|nachsten?|vorherigen?|precedente|prochaine|derniere|sur",
    "vorige|volgende|oorspronkelijke|anterior|proxima|rectifica|prossima|rif|storno",
    "ultim[ao]|laatste|abzuglich|abzgl|less|ersetzt|remplace|vervangt|sustituye|sostituisce|supersedes",
)
CREDIT_NOTE = words(CREDIT)
CREDIT_NOTE_NUMBER = [words(f"(?:{CREDIT}) {NO}", f"{NO} {OF} (?:{CREDIT})", CREDIT)]
INVOICE_TITLE = words(f"(?:{YOUR} )?(?!{CREDIT}){INVOICE}")
BOTH_TITLES = words(
    f"{INVOICE_TITLE.pattern} ?/ ?(?:{CREDIT})", f"(?:{CREDIT}) ?/ ?{INVOICE_TITLE.pattern}"
)
DEBIT = words(
    "(?:belastung(?:en)?|soll|lastschrift|debits?|doit|charges?|debet|cargos?|addebit[oi])"
    r"\W*(?:\w{3}\W*)?$"  # A currency.
)
SENTENCE = re.compile(
    r"[a-z]{4}[.!]$|\b(?:will|is|has|was|wird|wurde|ist|(?:er)?folgt|sera|est|ete|wordt|verra)\b"
)
SERIES = re.compile(
    rf"(?:^|(?<=\d )|(?<=[,|·-] )|{INVOICE} )(?:series?|sezionale|reeks)(?: {OF} ?fa[ct]tura\w*)?\b"
)
REMINDER = words(
    r"(?:\w+ ){0,2}(?:reminder|mahnung|zahlungserinnerung|relance|rappel|(?:betalings)?herinnering"
    "|aanmaning|recordatorio|sollecito|(?:overdue|past due|dunning) (?:notice|letter))"
    rf"(?: notice| letter| of payment| de paiement| de pago| di pagamento| ?/.*|\W+(?:\w+ ){{0,2}}"
    f"{INVOICE})?"
)
NO_INVOICE = words(
    "quotation|quote|estimate|angebot|kostenvoranschlag|devis|offerte|presupuesto|preventivo",
    f"pro forma(?: {INVOICE})?|{INVOICE} pro forma|statement of account|kontoauszug",
    "(?:remittance|payment) advice|zahlungsavis|avis de (?:paiement|virement)",
)
SELF_BILLED = words(r"self bill\w*|gutschrifts?verfahren|selbst ausgestellte?|\(389\)")

TAX_WORD = (
    "(?:v a t|tax(?:es?)?|[chispq]?gst|[hpq]st|ust|mwst|mehrwertsteuer|umsatzsteuer|steuern?|t v a"
    "|b t w|omzetbelasting|i v a|tps|tvq|igic|impuestos?|impost[ae]|tasse)"
)
TOTAL_WORD = (
    "(?:total amount|(?:rechnungs)?totale?s?|totaux|tot|(?:eind|order)?totaal(?:bedrag|prijs)?"
    "|totalen|summen?|gesamt(?:betrag|summe|preis|kosten|wert)?|totalbetrag|insgesamt"
    "|bestell(?:summe|wert))"
)
# What may stand before a title. Other words may make it some other invoice.
BEFORE_A_TITLE = re.compile(rf"(.*[^a-z ]|\W*{YOUR})? ?")
COPY = "copy|duplicate|duplicata|kopie|copia|original"
SUBJECT = "(?:subject|betreff|objet|onderwerp|betreft|asunto|oggetto)"
BEFORE_A_CAPTION = re.compile(
    rf"(.*[^a-z :]|.*\d[a-z]*|{SUBJECT} ?:|\W*(?:{YOUR} ?)?(?:{INVOICE}|{BILL})?|{INVOICE} \(.*) *"
)
AFTER_A_VALUE = re.compile(
    rf"[.,;)]?$|[,;.] | [|·•(–—] ?| [-/] (?:[a-z]{{3}}|\d\d?[./ ]\w)|{DATED}\b| [a-z][a-z .°]+:"
    rf"| (?:{DAY}|page|seite|pagina|hora|time|ore|issued|ausgestellt|emise|emessa|emitida|{COPY})\b"
    rf"| (?:zu[rm]?|fur|for|pour|voor|bij|per) {PAPER} (?:{NO})?[ .:#]*\S+$"
    r"| / [a-z]{2}$"  # A clerk's initials.
    r"| (?:for your|fur ihren?|pour votre|voor uw|por su|per il suo) "
    r"|(?:t|,? (?:at |um |a |om |[-/] )?)\d\d?[:h]\d\d| \d of \d"
)
# Capitals or figures that may be the rest of a number.
NUMBER_GOES_ON = re.compile(r" [-/] [A-Z]{1,3}\b|, \d+$| \(\d+\)")
# Buyers put anything in their order numbers, so only a sentence or another field ends one.
AFTER_AN_ORDER = re.compile(
    rf"[.,;)]?$|[,;.] \D| [|·•]|{DATED}\b|(?: [a-z]{{2,}}){{2}}| [^\d:]{{3,}}:"
    r"| [-/–(] ?\d\d?[./ ]\w"
)

LEGAL_FORM = (
    r"(?:S\.?A\.? (?:de|DE) C\.?V\.?|"
    r"GmbH(?: & Co\.? KG)?|GMBH|AG|KG|UG|OHG|GbR|e\.K\.|Ltd\.?|LTD|Limited|LLC|LLP|Inc\.?|"
    r"[Pp]lc|PLC|Corp\.?|Corporation|SARL|SASU?|EURL|SA|SL|SE|BV|NV|[BN]\.V\.|V\.O\.F\.|"
    r"S\.[AL]\.(?:U\.|S\.|R\.L\.)?|S\.?[Rr]\.?[Ll]\.?|S\.?p\.?A\.?|"
    r"S\.? ?[àa] ?r\.?l\.?|Sàrl|S\.[Nn]\.[Cc]\.|S\.a\.s\.|SNC|BVBA|VOF|e\.U\.|eG)"
)
SELLER = words(
    "from|seller|supplier|vendor|sold by|issued by|verkaufer|lieferant|rechnungssteller|vendeur",
    "vendu par|verkauft von|fournisseur|emetteur|leverancier|verkoper|proveedor|emisor",
    "fornitore|cedente(?: ?/? ?prestatore)?|venduto da|vendido por|verkocht door|service provider",
)
# After "Verkäufer" or "Issued by" may stand a clerk.
SUPPLIER = words(
    "(?:supplier|seller|vendor)(?: name)?|(?:bill |invoice )?from|lieferant|rechnungssteller",
    "fournisseur|emetteur|leverancier|proveedor|emisor|fornitore|cedente(?: ?/? ?prestatore)?",
    "sold by|verkauft von|vendu par|verkocht door|vendido por|venduto da",
    "service provider|leistungserbringer|prestataire",
)
NO_NAME = words(
    f"{INVOICE}|{DAY}|{NO}|{TOTAL_WORD}|{TAX_WORD}|{ORDER}|name|add?ress?e?|anschrift|details",
    "terms|ref(?:erence)?|code|contact|phone|tel|e mail|see|same|none|unknown|n/a",
)
BUYER = words(
    "(?:bill|billed|invoice|ship|sold|deliver|issued|invoiced) to|to|customer|client|buyer|guest",
    "company|(?:billing|shipping|invoice) address",
    r"kunde|kaufer|\w*empfanger|rechnungs(?:adresse|anschrift)",
    "facture a|adresse de (?:facturation|livraison)|klant|fa[ck]tuuradres|aan|cliente|facturar a",
    "destinatario|spett le|intestatario|cessionario(?: ?/? ?committente)?|committente",
)
# What else stands in large letters at the top of a page.
NO_LETTERHEAD = words(
    f"{BILL}|{COPY}|{PAPER}|{PARTY}|{SELLER.pattern}|{NO_INVOICE.pattern}|{REMINDER.pattern}",
    r"statement|summary|notice|overview|confirmation|page|\w*(?:rechnung|beleg|bon|ubersicht)",
    "(?:un)?paid|(?:over)?due|draft|void|cancell?ed|refunded|sample|bezahlt|entwurf|storniert",
    "payee?|acquittee?|brouillon|betaald|voldaan|concept|paga[dt][ao]|cobrad[ao]|borrador|bozza",
    r"thanks?|welcome|hello|hi|dear|your|danke?|willkommen|hallo|guten|ihre?|merci|bonjour|votre",
    "bedankt|welkom|beste|uw|gracias|hola|tu|su|grazie|ciao|gentile|tua|mrs?|ms|herrn?|frau|for",
)
ON_BEHALF = words(
    "on behalf of|im (?:namen|auftrag)|(?:au nom|pour le compte) de|namens|en nombre de|per conto"
)
TRADE_ONLY = re.compile(
    r"(?:(?:office|supplies|services?|solutions|systems|trading|hosting|group|holdings?|retail"
    r"|international|handels?|vertriebs?|servicios|servizi|&)[ ,]*)+"
)
INN = words("hotel|hostal|albergo|gasthof|pension|auberge|restaurante?|ristorante")
BANK = re.compile(r"bank|banque|banco|banca|sparkasse|paypal|stripe")
LANGUAGES_WITH_DAY_FIRST = words(
    r"\w*rechnung\w*|facture|\w*fa[ck]tuur\w*|factura|fattura|gutschrift"
)

DESCRIPTION = words(
    r"descri\w+|items?|products?|services?|details|bezeichnung|beschreibung|artikel|leistung",
    "activity|prestations?|produkt|designation|libelle|omschrijving|concepto|articulo|articolo",
    "prodotto|produit",
)
QUANTITY = words(
    "qty|quantity|hours|nights|units|menge|anzahl|qte|quantite|aantal",
    "cant(?:idad)?|q ?ta|quantita|uds",
)
UNIT_PRICE = words(r"unit\w*|price|rate|einzel\w*|\w*preis|prix|p u|\w*prijs|tarief|precio|prezzo")
