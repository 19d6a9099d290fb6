"""Pages on which the nearest reading is the wrong one."""

import pytest

from blocks.services.documents.invoices.reading import from_pages
from blocks.services.documents.layout import Box, page_of, page_of_text
from runs.demo.invoices import as_pdf, invoices
from tests.invoices.printing import value_of


def read(text):
    """A bar parts cells, a semicolon parts lines, and `#` makes a line large."""
    lines = text.split("; ")
    page = page_of_text("\n".join(line.removeprefix("# ").replace(" | ", "\t") for line in lines))
    for line, cells in zip(lines, page, strict=True):
        for cell in cells:
            cell.height *= 1.5 if line.startswith("# ") else 1
    return from_pages([page], is_scan=False).as_value()


def test_the_demos_invoices_give_their_supplier():
    for invoice in invoices():
        value = value_of(as_pdf(invoice))
        assert (value["supplier"], value["total"]) == (invoice.supplier, str(invoice.amount))


@pytest.mark.parametrize(
    ("head", "supplier"),
    [
        ("Seller: Moss & Fern, 2 Quay Lane", "Moss & Fern"),
        ("Lieferant | Gärtnerei Moos", "Gärtnerei Moos"),
        ("Fournisseur | Client; Atelier Mousse | Café Lune", "Atelier Mousse"),
        ("From: Moss Garden; Bill to: Heron Ltd", "Moss Garden"),
        ("# Moss Garden Ltd; Vendor: Moss Garden", "Moss Garden Ltd"),
        ("# Moss Garden Ltd; Heron Ltd; 2 Quay Lane", "Moss Garden Ltd"),
        ("Bill to | Sold by Moss Ltd; Heron Ltd | 2 Quay Lane", "Moss Ltd"),
        ("Bill to | Sold by; Heron Ltd | Moss Garden", "Moss Garden"),
        ("Bill to: | Service provider:; Heron Ltd | Moss Web, Inc.", "Moss Web, Inc."),
        ("Heron Ltd; Verkauft von Moos EU S.à r.l.", "Moos EU S.à r.l."),
        (
            "Cedente/prestatore | Cessionario/committente; Muschio S.n.c. | Ai S.r.l.",
            "Muschio S.n.c.",
        ),
        ("# Moss Garden; Heron Ltd | Invoice", "Moss Garden"),
        ("# Hotel Moss ***; Heron Ltd", "Hotel Moss"),
        ("# MossWeb; Heron Ltd; Moss Web LLC", "Moss Web LLC"),
        ("# Moss; Office Supplies Ltd, Leeds LS1 4AB, 0113 496", "Moss"),
        ("# Heron; Bill to: Heron Ltd", None),
        ("# Heron Ltd; Self-billing invoice", None),
        ("# Rides; Issued on behalf of A. Moss", None),
        ("# Moss; # Garden", None),
        ("# PAID", None),
        ("# Thank you", None),
        ("Heron Ltd; 2 Quay Lane", None),
        ("# Statement for; # Heron Ltd", None),
        ("Hotel Moss; Heron Ltd | Invoice", None),
        ("From: Leeds; To: York", None),
        ("Vendor: V-2210", None),
        ("Verkäufer: Frau Moos", None),
        ("Item | Supplier | Cost; Seeds | Fern Farm | 5.00", None),
    ],
)
def test_the_supplier_is_given_only_where_it_can_be_no_one_else(head, supplier):
    assert read(f"{head}; Invoice no. 7; Date: 3 May 2026; Total £5.00")["supplier"] == supplier


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("Order no. PO 17 / B", "order_number", "PO 17 / B"),
        ("Order no. 17 - rev 2", "order_number", None),
        ("Order no. 55; Your PO | 17", "order_number", "17"),
        ("Your last balance was due 9 May 2026", "due_date", None),
        ("Scadenza 3 maggio 2027", "due_date", None),
        ("Subtotal | £5.00; Tourism tax | £1.00; Total | £6.00", "tax", None),
    ],
)
def test_a_lesser_field_is_whole_and_this_invoices_own(line, field, value):
    assert read(f"Invoice no. 7; Date: 3 May 2026; {line}")[field] == value


def test_a_sum_carried_to_the_next_page_is_no_earlier_balance():
    first = "Rechnung 7\nKabel\t20,00\nÜbertrag\t20,00"
    second = "Übertrag\t20,00\nDose\t30,00\nNetto\t50,00\nMwSt\t9,50\nGesamt\t59,50"
    invoice = from_pages([page_of_text(first), page_of_text(second)], is_scan=False)
    assert invoice.as_value()["total"] == "59.50"


def test_a_column_of_prices_does_not_describe_the_lines():
    table = "Description | Qty | Item subtotal; Ink | 1 | £20.00; Pen | 1 | £30.00"
    lines = read(f"Invoice no. 7; {table}; {SUMS}")["lines"]
    assert [line["description"] for line in lines] == ["Ink", "Pen"]


def test_a_scans_misread_number_sign_does_not_join_the_number():
    assert from_pages([page_of_text("Factura N2 WE-26")], is_scan=True).number is None


def test_the_currency_may_be_given_in_words():
    assert read("Invoice no. 7; Total $5.00; All prices are in US dollars")["currency"] == "USD"


SUMS = "Subtotal | £50.00; VAT 20% | £10.00; Total | £60.00"


@pytest.mark.parametrize(
    ("page", "number", "total"),
    [
        (f"# Invoice; Invoice no. | 7; Credit note | C-2; {SUMS}", "7", "60.00"),
        (f"Invoice no. 7; {SUMS}; Credit memo C-2 | -£5.00; To pay | £55.00", "7", "60.00"),
        (f"# Rechnung 7; Gutschrift Nr. G-2; {SUMS}", None, "60.00"),
        (f"# Credit note C-2; Invoice no. | 7; {SUMS}", "C-2", "-60.00"),
        (f"Credit note C-2; {SUMS}", "C-2", "-60.00"),
        (f"# G U T S C H R I F T; Nr. C-2; {SUMS}", "C-2", "-60.00"),
        (f"# Invoice 7; Type | Credit note; {SUMS}", "7", None),
        (f"Invoice no. 7; Credit note no. C-2; {SUMS}", None, None),
        (f"Beleg-Nr. 7; Datum | Leistung | Belastung | Gutschrift; {SUMS}", "7", "60.00"),
        (f"Date | Libellé | Avoir; Facture 7; {SUMS}", "7", "60.00"),
        (
            f"Rechnung 7; Pos | Artikel | Preis; Tee | 55,00; Gutschrift | Tee | -5,00; {SUMS}",
            "7",
            "60.00",
        ),
        (f"Gutschrift noch offen; Rechnung 7; {SUMS}", "7", "60.00"),
        (f"Credit note C-2 will follow; Invoice no. 7; {SUMS}", "7", "60.00"),
        (f"Beleg-Nr. 7; Pos | Artikel | Gutschrift; {SUMS}", "7", None),
        (f"Gutschrift; RECHNUNG; Beleg-Nr. 7; {SUMS}", "7", None),
        (f"# Rechnung / Gutschrift; Beleg-Nr. 7; {SUMS}", "7", None),
    ],
)
def test_a_credit_note_is_told_from_an_invoice_that_mentions_one(page, number, total):
    value = read(page)
    assert (value["number"], value["total"]) == (number, total)


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("Wir danken für die Zahlung der Rechnung vom 02.03.2026.", "2026-05-04"),
        ("Rechnung Nr. 6 vom 02.03.2026", None),
        ("Rechnung vom 02.03.2026 ist bezahlt", "2026-05-04"),
        ("This replaces invoice 6, first issued on 2 March 2026", "2026-05-04"),
        ("Rechnung vom 02.03.2026", None),
        ("Rechnung Nr. 7 vom 02.03.2026", "2026-03-02"),
    ],
)
def test_another_invoices_date_is_not_taken(line, date):
    assert read(f"Rechnungsnummer | 7; Datum | 04.05.2026; {line}")["date"] == date


@pytest.mark.parametrize(
    "amount",
    ["£9.00 CR", "9.00CR", "9.00 | Cr", "CR £9.00", "£9.00 in credit", "9.00-", "-9.00 CR"],
)
def test_a_total_in_the_buyers_favour_is_negative_and_a_credit_note(amount):
    value = read(f"Invoice no. 7; Total | {amount}")
    assert (value["total"], value["credit_note"]) == ("-9.00", True)


def test_a_credit_note_does_not_take_its_invoices_date():
    assert read("# Credit note C-2; Date | 4 May 2026; Invoice date | 2 March 2026")["date"] is None


def test_a_payment_marked_as_a_credit_leaves_the_total_alone():
    value = read(f"Invoice no. 7; {SUMS}; Payment received | £60.00 CR")
    assert (value["total"], value["credit_note"]) == ("60.00", False)


@pytest.mark.parametrize(
    ("amount", "total"),
    [
        ("KWD 48.125", "48.125"),
        ("OMR 1,048.125", "1048.125"),
        ("48.125 dinars", None),
        ("TND 48,125", None),
        ("48.125", None),
        ("48.125 €", "48125.00"),
        ("£48,125", "48125.00"),
    ],
)
def test_the_currency_tells_three_decimals_from_thousands(amount, total):
    assert read(f"Invoice no. 7; Total | {amount}")["total"] == total


@pytest.mark.parametrize(
    ("head", "total"),
    [
        ("# Second reminder", None),
        ("2. Mahnung", None),
        ("# Reminder for invoice 7", None),
        ("# Lettre de relance", None),
        ("# Pro forma invoice", None),
        ("# Quotation", None),
        ("# Invoice; Quote no. | Q-3", "60.00"),
        ("# Invoice; Reminder: we close in August", "60.00"),
    ],
)
def test_what_is_no_invoice_gives_no_total(head, total):
    assert read(f"{head}; Invoice no. | 7; {SUMS}")["total"] == total


@pytest.mark.parametrize(
    "head",
    [
        "# Invoice March 2026",
        "# Invoice 03/2026",
        "# Invoice 8; Invoice no. 7",
        "Deposit invoice no. 7",
        "Total | £60.00; Leeds; # Thanks for paying invoice 7",
        "# Receipt 2026",
        "Fattura giugno 2026",
        "Invoice no. 7 B",
        "Invoice no. 7 | £20.00",
        "# Invoice; No. 7; Customer no. 7",
        "# Credit note; Invoice no. 7",
        "Fattura n. 7 / PA",
        "# Factura; Serie: A; Número: 17",
        "# Factura; Serie | Número | Fecha; A | 17 | 03/05/2026",
        "Factura nº 17 Serie: 2026",
        "Fattura n. 17 | Sezionale: B",
        "Invoice no. / Folio no. | 7 / 55",
        "Rechnungsnr./Datum | 7/03.05.2026",
    ],
)
def test_a_number_that_may_be_anothers_or_only_a_part_is_in_doubt(head):
    assert read(f"{head}; {SUMS}")["number"] is None


@pytest.mark.parametrize(
    "head",
    [
        "Order no. 55 | Date: 3 May 2026",
        "Ticket issued on 3 May 2026",
        "Date: 3 May 2026 to 9 May 2026",
        "Date: 3 May 2026; Tax point: 1 May 2026",
        "Date | Method | Amount; 3 May 2026 | Card | £60.00",
        "Arrival; Sunday, 3 May 2026",
        "Date: 3 May 2026; Due date: 1 May 2026",
        "Date (due) | 3 May 2026",
        "Payment details; Date: 3 May 2026",
        "Referenz/Datum | 55 / 03.05.2026",
        "Prélèvement sur votre compte, le 3 mai 2026",
    ],
)
def test_a_date_that_may_be_of_something_else_is_in_doubt(head):
    assert read(f"Invoice no. 7; {head}; {SUMS}")["date"] is None


@pytest.mark.parametrize(
    "sums",
    [
        f"{SUMS}; Discount | £5.00; Amount due | £55.00",
        f"Previous balance | £9.00; {SUMS}; Amount due | £75.00",
        f"{SUMS}; Subtotal | €70.00; VAT 20% | €14.00; Total | €84.00",
        "Room | £50.00; Bar | £40.00; Deposit | £30.00; Total | £60.00",
        "Total | £60.00; All in all | £72.00",
        "Last bill | £20.00; Plan | £30.00; Subtotal | £50.00; VAT | £10.00; Total | £60.00",
        "Total | £60.00; Exchange rate 1.20; Amount due | €72.00",
        "Total | £60.00; Exchange rate 1.20; Help | €10.00; Total | €82.00",
        "Total page 1 | £60.00",
        "Pens | £60.00; Ink | £40.00; Goods | £100.00; Spring deal | -£10.00; Yours for | £90.00",
        "Plan | £50.00; VAT | £10.00; Still open | £45.00; Altogether | £105.00",
        "Room | £50.00; Room | £50.00; Giro | £100.00; Bar | £70.00; Bar | £30.00; Visa | £100.00",
        "Last bill | £9.00; Payment | -£9.00; Returned payment | £9.00; Amount due | £69.00",
        "Net | £50.00; VAT 20% | £10.00; May | £60.00; Net | £600.00; VAT | £120.00; Year | £720.00",
    ],
)
def test_a_total_with_a_rival_is_in_doubt(sums):
    assert read(f"Invoice no. 7; {sums}")["total"] is None


@pytest.mark.parametrize(
    "sums",
    [
        "Net | £50.00; VAT | £10.00; All in all | £60.00",
        "Room | £45.00; Bar | £15.00; All in all | £60.00",
        "Room | £45.00; Bar | £15.00; Giro | -£60.00; Balance | £0.00",
        "Room | 40.00 | 8.00 | 48.00; Bar | 10.00 | 2.00 | 12.00; 50.00 | 10.00 | 60.00",
        "Stay | £60.00; Deposit | £20.00; To pay | £40.00",
        "Last bill | £55.00; Payment | -£55.00; Amount due | £60.00",
        "Last bill | £55.00; Payment | -£50.00; Total | £60.00; Total | £65.00",
        "Net | £50.00; VAT | £10.00; Invoice total | £60.00; Handset | £9.00; To pay | £69.00",
        "Total | £60.00; Total includes £10.00 VAT",
        "Total | £60.00; Cash | £70.00; Back | £10.00",
        f"{SUMS}; Exchange rate 1.20; Net | €60.00; VAT | €12.00; Total | €72.00",
        "Base | 49,5868; IVA | 10,4132; Total factura | 60,00; Plazo | 9,00; A pagar | 69,00",
        "Base | 56,60; IVA 21% | 11,89; IRPF 15% | -8,49; Total | 60,00",
        "Last bill | £9.00 CR; New charges | £60.00; Total | £51.00",
        "New charges | £60.00; VAT included in new charges | £10.00",
        "Netto | USt | Endbetrag; 40,00 | 7,60; 11,59 | 0,81 | 60,00; Mit Skonto 58,80 EUR",
        "Our reference | 2026.0017; Total | £60.00",
        "Base 50,00 € IVA 20 % 10,00 €; Son | 60,00 €",
    ],
)
def test_sums_show_the_total_where_its_words_do_not(sums):
    assert read(f"Invoice no. 7; {sums}")["total"] == "60.00"


@pytest.mark.parametrize(
    "head",
    [
        "Invoice | Date | Page; 7 | 3 May 2026 | 1",
        "Invoice no. 7 | Customer 9; 3 May 2026 09:42 | Till 2",
        "Order 55 | Date: 1 May 2026; Invoice no. 7 | Date: 3 May 2026",
        "Invoice no. 7; Invoice date: 3 May 2026 | Last bill | £9.00",
        "Invoice no. 7; Invoice | Due; date | date; 3 May 2026 | 9 May 2026",
        "Fattura n.ro 7 del 3 maggio 2026",
        "# Rechnung; Nummer/Datum; 7 / 03.05.2026; Auftragsnummer/Datum; 55 / 01.05.2026",
        "N° client / N° facture | 55 / 7; Order date / Invoice date | 1 May 2026 / 3 May 2026",
        "Invoice no. / Invoice date | 7 / 3 May 2026",
        "Número | Fecha y hora de emisión; 7 | 2026-05-03T18:42:10",
        "Invoice no. 7 1 of 2; P.O. Box 44 | Date: 3 May 2026",
        "Rechnung 7; Rechnungsdatum; /Lieferdatum | 3. Mai 2026",
        "Invoice no. 7; Invoice date /; Tax point | 3 May 2026",
        "Rechnung 7; Rechnungsdatum / | 03.05.2026; Lieferdatum",
        "Factura 7; Fecha: 03/05/2026; Nº de serie: A1; Monitor serie 5",
        "Nota | 7; Hôtel du Nord, Lille, le 3 mai 2026",
    ],
)
def test_their_place_shows_the_number_and_the_date(head):
    value = read(f"{head}; {SUMS}")
    assert (value["number"], value["date"]) == ("7", "2026-05-03")


def test_a_number_that_holds_its_series_is_whole():
    assert read(f"# Factura; Serie: A; Número: A-17; {SUMS}")["number"] == "A-17"


def test_a_value_may_stand_halfway_down_its_caption():
    words = [Box("Rechnungsdatum /", 0, 80, 0, 10), Box("Lieferdatum", 0, 60, 13, 10)]
    page = page_of([*words, Box("03.05.2026", 150, 200, 6.5, 10)])
    assert from_pages([page], is_scan=False).date == "2026-05-03"


def test_a_tax_may_name_the_net_that_it_is_charged_on():
    value = read("# Faktuur 7; IVA 22% su imponibile di 290,00 € | 63,80 €; Totale | 353,80 €")
    assert [value[it] for it in ("number", "net", "tax")] == ["7", "290.00", "63.80"]
