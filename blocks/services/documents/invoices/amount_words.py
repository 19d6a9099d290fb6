"""What invoices call their amounts, written as in `captions`."""

from blocks.services.documents.invoices.captions import (
    INVOICE_NUMBER,
    OF,
    TAX_WORD,
    TOTAL_WORD,
    words,
)

AMOUNT_WORD = "amount|betrag|bedrag|importe|importo|montant|price|preis|prijs|precio|prezzo"
WITH = "(?:incl?|including|inclusive of|inkl|inklusive|inclusief|con|mit|met|avec|with|after)"
WITHOUT = (
    "(?:ex|excl?|excluding|exclusive of|exkl|exklusive|exclusief|ohne|before|without|sin|hors|senza"
    "|pre|zonder|vor|avant|antes de)"
)
# What calls an amount this very invoice's, whatever else is asked for.
OWN_TOTAL = words(
    "(?:invoice|bill) (?:total|amount|value)|(?:total|amount) (?:invoiced?|billed)",
    "(?:total|amount|charges) (?:for |of |on )?this (?:invoice|bill|month|period)",
    "(?:total )?(?:new|current) (?:charges|bill|invoice)",
    "this (?:month's )?(?:bill|charges|invoice)",
    "bill this month|rechnungs(?:end|gesamt)?(?:betrag|summe|total|wert)|aktuelle rechnung",
    "fa[ck]tuur(?:bedrag|totaal)|(?:totaal|bedrag) (?:van )?(?:deze |je |uw )?(?:fa[ck]tuur|maand)",
    f"(?:totale?|tot|importe|importo|montant) (?:importe )?{OF}"
    " (?:cette|ce|votre|ma|esta|tu|su|questa)?"
    " (?:factura|fattura|bolletta|documento|facture|decompte|mois|conto)",
)
# The first that fits says what an amount is.
KINDS = {
    "previous": words(
        r"(?:previous|prior|last|opening|starting|beginning|overdue|unpaid) (?:\w+ )?"
        "(?:balance|bills?|invoices?|month|statement|charges)",
        "brought forward|past due|balance (?:forward|b/f)|carried (?:forward|over)|you owed",
        "from (?:your )?(?:last|previous)|overdue|arrears",
        "vormonat[a-z]*|saldovortrag|offene (?:posten|forderung(?:en)?)|ubertrag|ruckstand",
        "(?:letzte|vorherige|fruhere|bisherige|alte)[nr]?"
        " (?:(?:ab)?rechnung(?:en)?|saldo|kontostand)",
        "(?:solde|facture)s? (?:precedent|anterieur|impaye)e?s?|ancien solde|impayes?|arrieres?",
        "derniere facture|solde reporte|report de solde|encore du",
        "(?:anfangs|begin)saldo|(?:solde|saldo) (?:initial|inicial|iniziale)",
        "fatture scadute|factures echues|facturas (?:vencidas|pendientes)|uberfallige?",
        "vorige?|openstaand van|eerdere|achterstand|achterstallige?",
        "(?:saldo|factura|recibo|deuda)s? (?:anterior(?:es)?|precedente)|deuda|impagad[oa]s?",
        "(?:fattur|bollett|cont)[aeoi] precedent[ei]|insolut[oi]|pregress[oi]|arretrati",
    ),
    "other": words(
        "savings?|saved|weight|gewicht|quantity|qty|points|hours|minutes|capital|capitale|skonto",
        r"usage|items? count|credit limit|due after|after due",
        r"sparen|gespart|ersparnis|economise|bespaa?r\w*",
        r"ahorr\w+|risparmi\w*|stammkapital|ruckgeld|rendu|wisselgeld|cambio",
        "(?:account|customer total) balance|kundenkontos?|solde de votre compte",
        "estimated?|equivalent|tendered|change|retencion|irpf|ritenuta",
        "page total|total (?:of |for )?(?:this )?page|seitensumme",
    ),
    "paid": words(
        "paid|payments?(?! (?:due|charge|fee|processing))|received|receipts|deposits?|prepaid",
        "advance|prepayment|credits|(?:store|account) credit|(?:credit|balance) applied",
        "applied (?:credit|balance)|gift (?:card|certificate)|charged to",
        "bezahlt|gezahlt|(?:an|voraus)?zahlung(?:en|seingang)?|abschlage?|erhalten|beglichen",
        "angeld|guthaben|geschenk(?:karte|gutschein)|ec karte|barzahlung",
        "acomptes?|regle|paye|arrhes|versee?s?|(?:paiement|reglement)s? recus?|encaisse",
        "carte (?:bancaire|bleue|cadeau)|cb|especes|cheques?|prepaiement|^paiements?$",
        "betaald|aanbetaling|vooruitbeta[a-z]+|uw betaling|voldaan|ontvangen|voorschot|tegoed",
        "cadeau(?:bon|kaart)|pin|ideal|contant",
        "pagado|anticipo|deposito|a cuenta|pago recibido|cobrado|abonado|entregad[oa]|efectivo",
        "tarjeta (?:regalo|de credito)|pagato|acconto|caparra|pagamento ricevuto|versato|contanti",
        "total(?:e| de| des)? (?:pagamenti|pagos|cobros|paiements|reglements)|betalingen",
        "bancomat|carta (?:di credito|regalo)|visa|master card|amex|american express|maestro",
        "(?:credit|debit) card(?! (?:fee|surcharge))|kreditkarte|eftpos|cash|discover|diners",
    ),
    "charge": words(
        "shipping|delivery|postage|freight|discounts?|coupon|voucher|rounding|tip|gratuity|% off",
        r"-\d\d? %|carriage|handling|surcharges?|service charge|fees?|promotions?|levy",
        r"versand\w*|porto|fracht\w*|verpackung|\w*rabatte?|nachlass|zuschlage?|rundung\w*|pfand",
        "livraison|port|remises?|reductions?|frais|arrondi|eco (?:participation|contribution)",
        r"verzend\w*|bezorg\w*|\w*korting|toeslag|afronding|statiegeld",
        "envio|portes|transporte?|gastos|descuentos?|recargo|suplidos|spedizione|trasporto|spese|sconto|bollo",
        "arrotondamento|(?:city|touris[tm]|visitors?) tax|taxes? de sejour",
        "(?:imposta|tassa|contributo) di soggiorno",
        "(?:toeristen|verblijfs)belasting|(?:kur|orts)(?:taxe|beitrag|abgabe)",
        "(?:tourismus|kulturforder|beherbergungs)abgabe|bettensteuer",
        "(?:tasa|impuesto) turistic[ao]",
    ),
    "due": words(
        "(?:amount|balance|total|payment|now) (?:now )?(?:due|payable|to pay|owing|owed)|to pay",
        "balance|outstanding|due payable|please pay|you owe|pay this amount",
        "offener betrag|zu (?:be)?zahlen(?:der)?|(?:zahl|zahlungs|rest|einzugs|uberweisungs)betrag",
        "zu (?:begleichen|uberweisen)|falliger betrag|neuer kontostand|restzahlung",
        "a (?:payer|regler|prelever)|solde",
        "(?:montant|total|reste|restant|somme) (?:total )?(?:du$|preleve)",
        "te (?:betalen|voldoen|incasseren)|openstaand|restant",
        "a (?:pagar|abonar|cobrar|ingresar)|pendiente|[ad]a? pagare|dovuto|saldo",
    ),
    "net": words(
        f"{WITHOUT} {TAX_WORD}|{TAX_WORD} (?:esclusa|excl)",
        r"net|netto\w*|neto|h t(?:va)?|(?:sub|sous) ?(?:totale?|totaal)|zwischen(?:summe|total)",
        r"base|b imp\w*|imponibile|taxable|maatstaf|positionssumme|grondslag|warenwert|parziale",
        "(?:totale?|totaal|summe) (?:goods|items|merce|produits|articles|productos|artikel(?:en)?)",
        "(?:goods|items?|products?|merchandise) total",
    ),
    "gross": words(
        rf"(?:{TOTAL_WORD}|{AMOUNT_WORD})(?:[^a-z]+[a-z]+){{0,2}}"
        rf"[^a-z]*{WITH} (?:[\d,.]+ % )?{TAX_WORD}",
        rf"{TOTAL_WORD}[^a-z]*{TAX_WORD} (?:incl\w*|compres[ao])|t t c|brutto\w*|gross|\w+brutto",
        rf"{TOTAL_WORD}[a-z,(\s]*{TAX_WORD} (?:comprises?|incl[a-z]*)|tvac|toutes taxes",
        "grand total|end(?:betrag|summe|preis)|totale? (?:generale?|complessivo)",
        OWN_TOTAL.pattern,
    ),
    "tax": words(f"{TAX_WORD}(?:betrag|bedrag)?", "^cuota$"),
    "total": words(TOTAL_WORD, "gutschrifts?betrag"),
    "untaxed": words(
        "exempt|zero rated|nicht steuerbar|steuerfrei|non soumis|exonere|vrijgesteld|onbelast",
        "exent[oa]s?|no sujet[oa]s?|esente|fuori campo",
    ),
}
# Beside an amount, "incl. VAT" is the tax. Over a column it is the price.
GROSS_COLUMN = words(f"{WITH}(?: {TAX_WORD})?")
NET_COLUMN = words("excl|exkl")
INCLUDED = words(
    r"incl\w*|inkl\w*|enthalt\w*|davon|darin|of which|waarvan|hierin|inbegrepen",
    "dont|di cui|compres[ao]",
)
PAYMENTS = words("credits?|payments?|zahlung(?:en)?|haben|abonos?|pagos?|accrediti|betaald")
CHARGES = words("charges|debit|belastung|cargos?|addebiti")
WITHHELD = words("ritenuta|retencion|irpf")  # Income tax, which the buyer pays to the state.
HELD_BACK = words("skonto|escompte|if paid|prompt payment|early payment", WITHHELD.pattern)
CARRIED = words(
    r"(?:carried|brought) (?:forward|over)|ubertrag|report(?:er)?|transport|riport\w+",
    "suma (?:y sigue|anterior)",
)
EXCHANGE_RATE = words(
    "(?:exchange|conversion) rate|(?:wechsel|umrechnungs)?kurs|taux de change|cours",
    "(?:wissel)?koers|(?:tipo de|tasso di) cambio",
    r"(?<![\d.,])1(?:[.,]0+)? [a-z]{3} = [\d.,]+ [a-z]{3}",
)
OWN_SUM = words(
    TOTAL_WORD,
    "due|payable|to pay|zu zahlen(?:der)?|zahlbetrag|a payer|te betalen|a pagar|da pagare|ttc",
    OWN_TOTAL.pattern,
    INVOICE_NUMBER.pattern,
)
NOT_YET_PAID = words("to be (?:paid|charged)|(?:balance|amount|total) (?:due|to pay)$")
TAX_WITHIN = words(
    rf"(?:im|in|dans|nel|en)\s.*{TAX_WORD}", f"{TAX_WORD} (?:(?:included )?(?:in|on)|sub total)"
)
TAX_ON = words(rf"^{TAX_WORD} [\d.,]+ %(?=\s(?:on|auf|aus|sur|over|sobre|su)\b)")
TAX_AFTER = words(f" {TAX_WORD}")
INCLUDES_TAX = words("t t c")
EXCLUDES_TAX = words(f"{WITHOUT} {TAX_WORD}", "h t")
