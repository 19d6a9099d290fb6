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


NO = r"(?:number|nummer|numero|num|nro|no|nr|n\s?°|n(?=[.\s])|#|id)"
CREDIT = (
    "credit (?:note|memo|invoice)|gutschrifts?|stornorechnungs?|rechnungskorrektur|avoir"
    "|facture d'avoir|credit (?:nota|factuur)|nota de credito|factura rectificativa"
    "|nota di (?:credito|accredito)"
)
INVOICE = (
    f"(?:{CREDIT}|invoice|[a-z]*rechnungs?|facture|note d'honoraires|[a-z]*factuur|factura"
    "|fattura(?: elettronica)?)"
)
BILL = (
    "(?:bill|billing|bolletta|receipt|document|doc|beleg|quittungs?"
    "|documento|ricevuta(?: fiscale)?|recibo|nota|folio|conto telefonico)"
)
OF = "(?:de la|de|della|di|du|d')?"

TITLE = words(rf"{INVOICE}(?: reference| ref| simplificada| \(\d+\))?")
BARE_NUMBER = re.compile(rf"^(?:serie/)?{NO}(?![a-z])")
INVOICE_NUMBER = words(
    rf"{INVOICE}\)? (?:\(\d+\) )?{NO}",
    f"{NO} {OF} {INVOICE}",
    f"(?:inv|re|rg|rech|fact) {NO}|reference {OF} facture",
)
LESSER_NUMBERS = [  # The surer comes first.
    words(
        f"{BILL} {NO}",
        f"{NO} {OF} {BILL}",
        "(?:bill|statement) (?:reference|ref|number)",
        "document(?=:)",
    ),
    BARE_NUMBER,
]
DAY = "(?:date|datum|fecha|data)"
ISSUE = "(?:issue|emission|facturation|emision|expedicion|emissione|fatturazione|ausstellungs)"
INVOICE_DATE = words(
    f"(?:{INVOICE}|{BILL}|{ISSUE}|statement) {DAY}",
    f"{DAY} (?:of|der|van)? {OF} (?:{INVOICE}|{BILL}|{ISSUE})(?: {OF} {INVOICE})?",
    "date issued|issued(?: on| at)?|invoiced on|ausgestellt am",
    "(?:emise?|etablie?) le|emessa il|emitida el",
)
BARE_DATE = re.compile(rf"(?:^|(?<=[\d|·•,/-] ))(?:{DAY}|dated)(?![a-z])")
UNDER_A_TITLE = re.compile(r"^(?:vom|du|del|le)\b(?!.* (?:bis|au|al) )")
A_WEEKDAY = r"(?:\w+(?:day|tag|woch|di|manche|dag|menica)|mon|tue|wed|thu|fri|sat|sun)"
LESSER_DATES = [
    words("tax (?:point|date)(?: date)?"),
    re.compile(rf"^(?!{A_WEEKDAY},)(?:fait )?[a-z][a-z .'-]{{1,25}},(?: (?:den|le|a|il|li))?(?= )"),
    UNDER_A_TITLE,
]
NEED_A_TITLE = [BARE_NUMBER, UNDER_A_TITLE]
NAMED = rf"(?:{INVOICE}|{BILL}) (?:{NO})?[\s.:#]*"
DATED = " (?:vom|von|du|del|van|of|dated|from|de fecha)"
YOUR = "(?:tax|vat|sales|your|ihre|uw|votre|tu|su|final|order)"
DUE_DATE = [
    words(
        "due date|date due|(?:payment )?due(?: on| by)?|(?:pay|payable) (?:by|before)|remit until",
        "fallig(?: am| bis)?|falligkeit(?:sdatum)?|zahlbar bis(?: zum)?|zahlungsziel",
        "(?:date d')?echeance|date limite de paiement|a (?:regler|payer) avant le",
        "verval (?:datum|dag)|(?:te )?betalen voor|(?:fecha de )?vencimiento|(?:data di )?scadenza",
    )
]
ORDER = "(?:purchase order|order|p o|bestell(?:ung)?s?|commande|bestel|pedido|ordine)"
ORDER_NUMBER = [words(f"{ORDER} {NO}", f"{NO} {OF} {ORDER}", "your order|purchase order")]
ANYWHERE = [*DUE_DATE, *ORDER_NUMBER]  # These also count in a sentence.
PAPER = (
    f"(?:{ORDER}|auftrags?|delivery(?: note)?|lieferscheins?|livraison|pakbon|albaran|ddt|contract"
    "|vertrags?|contrat|contrato|contratto|booking|buchungs?|reservation|reserva|prenotazione"
    "|reservering|ticket|quote|angebots?|devis|payment|transaction|mandate?s?)"
)
OTHER_PAPER = words(f"{PAPER}(?:{NO})?")
PARTY = "(?:customer|client[e]?|account|kunden|klant|debiteur(?:en)?|member|room|vat|tax)"
OTHER_NUMBER = words(f"(?:{PAPER}|{PARTY}) {NO}", f"{NO} {OF} (?:{PAPER}|{PARTY})")
HELD_BACK = words("skonto|escompte|if paid|prompt payment|early payment|ritenuta")
EARLY_PAYMENT = words("skonto|discount|escompte|korting|descuento|sconto")
ANOTHER_DOCUMENT = words(
    "original|previous|last|next|prior|related|corrects?|cancels?|against|replaces|refund|proforma",
    "zur?|ursprungliche?|letzten?|nachsten?|vorherigen?|precedente|prochaine|derniere|sur",
    "vorige|volgende|oorspronkelijke|anterior|proxima|rectifica|prossima|rif|storno",
    "abzuglich|ersetzt|remplace|vervangt|sustituye|sostituisce|supersedes",
)
CREDIT_NOTE = words(CREDIT)
CREDIT_NOTE_NUMBER = [words(f"(?:{CREDIT}) {NO}", f"{NO} {OF} (?:{CREDIT})", CREDIT)]
INVOICE_TITLE = words(f"(?:{YOUR} )?(?!{CREDIT}){INVOICE}")
REMINDER = words(
    r"(?:\w+ ){0,2}(?:reminder|mahnung|zahlungserinnerung|relance|rappel|(?:betalings)?herinnering"
    "|aanmaning|recordatorio|sollecito|(?:overdue|past due|dunning) (?:notice|letter))"
    rf"(?: notice| letter| of payment| de paiement| de pago| di pagamento| ?/.*|\W+(?:\w+ ){{0,2}}"
    f"{INVOICE})?"
)
NO_INVOICE = words(
    "quotation|quote|estimate|angebot|kostenvoranschlag|devis|offerte|presupuesto|preventivo",
    f"pro forma(?: {INVOICE})?|{INVOICE} pro forma|statement of account|kontoauszug",
)
SELF_BILLED = words(r"self bill\w*|gutschrifts?verfahren|selbst ausgestellte?|\(389\)")

TAX_WORD = (
    "(?:v a t|tax(?:es?)?|[chisp]?gst|hst|ust|mwst|mehrwertsteuer|umsatzsteuer|steuern?|t v a"
    "|b t w|i v a|tps|tvq|igic|impuestos?|impost[ae])"
)
TOTAL_WORD = (
    "(?:(?:rechnungs)?totale?s?|totaux|totaal(?:bedrag)?|summe|gesamt(?:betrag|summe|preis)?)"
)
AMOUNT_WORD = "amount|betrag|bedrag|importe|importo|price"
WITH = "(?:incl?|including|inclusive of|inkl|inklusive|inclusief|con|mit|with|after)"
WITHOUT = "(?:ex|excl|excluding|exclusive of|exkl|exclusief|ohne|before|without|sin|hors|senza|pre)"
# The first that fits says what an amount is.
KINDS = {
    "previous": words(
        r"(?:previous|prior|last|opening|overdue) (?:\w+ )?(?:balance|bill|invoice|month)",
        "brought forward|past due|balance forward",
        "vormonat[a-z]*|saldovortrag|offene posten|ubertrag",
        "solde (?:precedent|anterieur)|facture precedente|saldo (?:anterior|precedente)|vorige?",
        "carried forward|you owed|from (?:your )?(?:last|previous)",
        "(?:letzten?|vorherigen?) rechnung|(?:fattur|bollett|cont)[aeo] precedent[ei]",
        "openstaand van|derniere facture|facturas? anterior(?:es)?",
    ),
    "other": words(
        "savings?|saved|weight|gewicht|quantity|qty|points|hours|minutes|capital|capitale|skonto",
        "usage|items? count|credit limit|due after",
        "(?:account|customer total) balance",
        "estimated?|equivalent|tendered|change|retencion|ritenuta",
    ),
    "paid": words(
        "paid|payments?(?! due)|received|deposit|prepaid|advance|bezahlt|gezahlt|anzahlung(?:en)?",
        "zahlung(?:en)?|abschlage?|acomptes?|regle|paye|betaald|aanbetaling|pagado|anticipo",
        "pagato|acconto|caparra|visa|mastercard|amex|credits|arrhes",
        "vooruitbeta[a-z]+|vorauszahlung(?:en)?|deposito|a cuenta|prepayment|versee?s?",
        "(?:paiement|reglement)s? recus?|uw betaling|pagamento ricevuto|pago recibido",
    ),
    "charge": words(
        "shipping|delivery|postage|freight|discounts?|coupon|voucher|rounding|tip|gratuity|% off",
        r"versand\w*|porto|rabatte?|zuschlage|rundung|livraison|port|remises?|verzend\w*|korting",
        "envio|descuentos?|spedizione|sconto|bollo|city tax|tourist tax|taxe de sejour",
        "(?:imposta|tassa) di soggiorno|toeristenbelasting|kurtaxe|tasa turistica|fees",
    ),
    "due": words(
        "(?:amount|balance|total|payment|now) (?:now )?(?:due|payable|to pay)|to pay|balance",
        "offener betrag|openstaand|outstanding|due payable|please pay|zu (?:be)?zahlen(?:der)?",
        "zahlbetrag|restbetrag|a (?:payer|regler)|solde",
        "te (?:betalen|voldoen)|a pagar|[ad]a? pagare|montant (?:du|preleve)|saldo",
    ),
    "net": words(
        f"{WITHOUT} {TAX_WORD}",
        r"net|netto\w*|neto|h t|(?:sub|sous) ?(?:totale?|totaal)|zwischen(?:summe|total)|warenwert",
        "base|imponibile|taxable|maatstaf|positionssumme|grondslag",
        "totale? (?:goods|merce|produits|productos)",
    ),
    "gross": words(
        rf"(?:{TOTAL_WORD}|{AMOUNT_WORD})[^a-z]*{WITH} (?:[\d,]+ % )?{TAX_WORD}",
        rf"{TOTAL_WORD}[^a-z]*{TAX_WORD} (?:incl\w*|compres[ao])|t t c|brutto\w*|gross|\w+brutto",
        f"{TOTAL_WORD}[a-z ]*{TAX_WORD} (?:comprises?|incluido|inclusa)",
        "grand total|invoice (?:total|amount|value)|total (?:invoice|for this (?:invoice|bill))",
        "rechnungs(?:end|gesamt)?(?:betrag|summe)|end(?:betrag|summe)|factuur(?:bedrag|totaal)",
        f"totale? (?:importe )?{OF} (?:factura|fattura|bolletta|documento|facture|general)",
        "(?:total )?(?:new|current) charges|(?:total )?this (?:month's )?(?:bill|charges)",
        "totaal deze maand|total de ce mois",
    ),
    "tax": words(f"{TAX_WORD}(?:betrag|bedrag)?", "^cuota$"),
    "total": words(TOTAL_WORD, "gutschrifts?betrag"),
}
INCLUDED = words(r"incl\w*|inkl\w*|enthalten\w*|davon|of which|waarvan|dont|di cui")
PAYMENTS = words("credits?|payments?|zahlung(?:en)?|haben|abonos?|pagos?|accrediti|betaald")
CHARGES = words("charges|debit|belastung|cargos?|addebiti")
# What may stand before a title. Other words may make it some other invoice.
BEFORE_A_TITLE = re.compile(rf"(.*[^a-z ]|\W*{YOUR})? ?")
COPY = "copy|duplicate|duplicata|kopie|copia|original"
SUBJECT = "(?:subject|betreff|objet|onderwerp|betreft|asunto|oggetto)"
BEFORE_A_CAPTION = re.compile(
    rf"(.*[^a-z :]|.*\d[a-z]*|{SUBJECT} ?:|\W*(?:{YOUR} ?)?(?:{INVOICE}|{BILL})?|{INVOICE} \(.*) *"
)
AFTER_A_VALUE = re.compile(
    rf"[.,;)]?$|[,;.] | [|·•(–—] ?| [-/] [a-z]{{3}}|{DATED}\b| [a-z][a-z .°]+:"
    rf"| (?:{DAY}|page|seite|issued|ausgestellt|emise|emessa|emitida|{COPY})\b"
    r"|,? (?:at |um |a )?\d\d?[:h]\d\d"
)
OWN_SUM = words(
    TOTAL_WORD, "due|to pay|zu zahlen|a payer|te betalen|a pagar|da pagare", INVOICE_NUMBER.pattern
)
INCLUDES_TAX = words("t t c")
EXCLUDES_TAX = words(f"{WITHOUT} {TAX_WORD}", "h t")

LEGAL_FORM = (
    r"(?:GmbH(?: & Co\.? KG)?|GMBH|AG|KG|UG|OHG|GbR|e\.K\.|Ltd\.?|LTD|Limited|LLC|LLP|Inc\.?|"
    r"[Pp]lc|PLC|Corp\.?|Corporation|SARL|SASU?|EURL|SA|SL|SE|BV|NV|[BN]\.V\.|V\.O\.F\.|"
    r"S\.[AL]\.(?:U\.|S\.|R\.L\.)?|S\.?[Rr]\.?[Ll]\.?|S\.?p\.?A\.?)"
)
SELLER = words(
    "from|seller|supplier|vendor|sold by|issued by|verkaufer|lieferant|rechnungssteller|vendeur",
    "vendu par|verkauft von|fournisseur|emetteur|leverancier|verkoper|proveedor|emisor",
    "fornitore|cedente",
)
# After "Verkäufer" or "Issued by" may stand a clerk.
SUPPLIER = words(
    "(?:supplier|seller|vendor)(?: name)?|(?:bill |invoice )?from|lieferant|rechnungssteller",
    "fournisseur|emetteur|leverancier|proveedor|emisor|fornitore|cedente",
)
NO_NAME = words(
    f"{INVOICE}|{DAY}|{NO}|{TOTAL_WORD}|{TAX_WORD}|{ORDER}|name|add?ress?e?|anschrift|details",
    "terms|ref(?:erence)?|code|contact|phone|tel|e mail|see|same|none|unknown|n/a",
)
BUYER = words(
    "(?:bill|billed|invoice|ship|sold|deliver|issued) to|to|customer|client|buyer|guest|company",
    "(?:billing|shipping|invoice) address",
    r"kunde|kaufer|\w*empfanger|rechnungs(?:adresse|anschrift)",
    "facture a|adresse de (?:facturation|livraison)|klant|factuuradres|aan|cliente|facturar a",
    "destinatario|spett le|intestatario",
)
BANK = re.compile(r"bank|banque|banco|banca|sparkasse|paypal|stripe")
LANGUAGES_WITH_DAY_FIRST = words(r"\w*rechnung\w*|facture|\w*factuur\w*|factura|fattura|gutschrift")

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
