import io
import os
from collections import defaultdict
from pathlib import Path

import pytest
from pypdf import PdfWriter

from blocks.services.documents import reader
from blocks.services.documents.base import Options
from blocks.services.documents.invoices.reading import from_pages
from tests.blocks.documents import lines_at, pages, pdf, saved
from tests.blocks.one import block, failure_of, result_of, stored
from tests.invoices.printing import printed, scanned, value_of, verdict

UBL = """<{root} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{root}-2" xmlns:b="urn:b">
<b:ID>X-7</b:ID><b:IssueDate>2026-02-01</b:IssueDate>
<b:DocumentCurrencyCode>EUR</b:DocumentCurrencyCode>
<AccountingSupplierParty><Party><PartyName><Name>Alder</Name></PartyName></Party></AccountingSupplierParty>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator><Amount>10</Amount></AllowanceCharge>
<TaxTotal><TaxAmount currencyID="SEK">200</TaxAmount></TaxTotal>
<TaxTotal><TaxAmount currencyID="EUR">18</TaxAmount></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>90</TaxExclusiveAmount>
<TaxInclusiveAmount>{total}</TaxInclusiveAmount></LegalMonetaryTotal>
<{root}Line><LineExtensionAmount>100</LineExtensionAmount><Item><Name>Ink</Name></Item></{root}Line>
</{root}>"""


def bill(total="£120.00", caption="Invoice number", date="31 Jan 2026", number="A-7"):
    return pdf(
        (72, 780, "Alder Paper Ltd, 4 Mill Road, Leeds. VAT 123456789"),
        *lines_at(740, (72, 200), (caption, number), ("Date", date), ("PO number", "77")),
        *lines_at(
            640,
            (72, 300, 380, 460),
            ("Description", "Qty", "Price", "Amount"),
            ("Paper", "5", "20.00", "100.00"),
        ),
        *lines_at(
            580, (380, 460), ("Subtotal", "£100.00"), ("VAT 20%", "£20.00"), ("Total", total)
        ),
    )


@pytest.mark.slow
def test_printed_layouts_are_mostly_read_and_never_wrongly():
    verdicts = defaultdict(list)
    for name, truth, content in printed(*sorted(Path(__file__).parent.glob("*.txt"))):
        verdicts[verdict(value_of(content), truth)].append(name)
    assert verdicts["wrong"] == []
    assert len(verdicts["in doubt"]) <= 5, verdicts["in doubt"]


def test_a_printed_invoice_gives_every_field(engine):
    assert result_of(engine, "read_invoice", file=stored("a.pdf", bill())) == {
        "number": "A-7",
        "date": "2026-01-31",
        "due_date": None,
        "supplier": "Alder Paper Ltd",
        "order_number": "77",
        "currency": "GBP",
        "net": "100.00",
        "tax": "20.00",
        "total": "120.00",
        "lines": [
            {"description": "Paper", "quantity": "5", "unit_price": "20.00", "amount": "100.00"}
        ],
        "source": "page",
        "doubts": [],
        "credit_note": False,
    }


def test_a_scan_is_read():
    value = value_of(scanned(bill(number="4417")))
    assert (value["source"], value["date"], value["total"]) == ("scan", "2026-01-31", "120.00")


def test_what_does_not_add_up_or_is_two_invoices_is_in_doubt_and_the_run_says_so(engine):
    run = engine.run([block("read_invoice", file=stored("a.pdf", bill(total="£130.00")))])
    assert (run.result["total"], run.result["doubts"]) == (None, ["net", "tax", "total", "lines"])
    assert "leaves in doubt: total" in str(run.warnings)
    two = value_of(pages(bill(), bill(number="A-8")))
    assert (two["number"], two["total"]) == (None, None)


def test_a_date_that_reads_two_ways_is_in_doubt_until_the_workflow_says(engine):
    content = pdf(*lines_at(700, (72,), ["Invoice no. 7"], ["Date: 01/02/2026"], ["Total $5.00"]))
    flow = [block("read_invoice", file=stored("a.pdf", content))]
    assert engine.result(flow)["date"] is None
    assert engine.result(flow, day_first=False)["date"] == "2026-01-02"


@pytest.mark.parametrize(("answer", "number"), [("A-7", "A-7"), ("A-9", None), ("7", None)])
def test_the_model_is_asked_only_about_doubts_and_is_checked(engine, model, answer, number):
    model.script = lambda asked: dict.fromkeys(asked.schema["properties"], answer)
    file = stored("a.pdf", bill(caption="Our mark").replace(b"(77)", b"(88)"))
    value = result_of(engine, "read_invoice", file=file)
    assert (value["number"], value["total"]) == (number, "120.00")
    assert list(model.asked[0].schema["properties"]) == ["number"]


def test_the_models_amounts_must_be_printed_and_add_up(engine, model):
    model.script = lambda _: {"net": "100.00", "tax": "30.00", "total": "130.00"}
    assert result_of(engine, "read_invoice", file=stored("a", bill("£130.00")))["total"] is None


def test_an_e_invoice_is_read_alone_or_embedded_and_checked(engine):
    def value(root="Invoice", total=108):
        return value_of(UBL.format(root=root, total=total).encode())

    assert [line["amount"] for line in value()["lines"]] == ["100.00", "-10.00"]
    assert (value()["total"], value()["doubts"]) == ("108.00", [])
    assert (value("CreditNote")["total"], value("CreditNote")["tax"]) == ("-108.00", "-18.00")
    assert value(total=109)["doubts"] == ["net", "tax", "total", "lines"]
    writer = PdfWriter(clone_from=io.BytesIO(pages(bill())))
    writer.add_attachment("factur-x.xml", UBL.format(root="Invoice", total=108).encode())
    run = engine.run([block("read_invoice", file=stored("a.pdf", saved(writer.write)))])
    assert run.result == value()
    assert "a number that its page does not show" in str(run.warnings)
    assert "no e-invoice" in failure_of(engine, "read_invoice", file=stored("a.xml", "<a/>"))


@pytest.mark.skipif(not os.environ.get("BLOCKWRIGHT_CORPUS"), reason="needs BLOCKWRIGHT_CORPUS")
def test_published_e_invoices_are_read_and_their_pages_agree():
    files = sorted(Path(os.environ["BLOCKWRIGHT_CORPUS"], "invoices").glob("*.[px][dm][fl]"))
    assert files
    for file in files:
        xml = value_of(content := file.read_bytes())
        assert xml["source"] == "xml", file.name
        assert set(xml["doubts"]) <= {"lines"}, file.name  # One sample's lines do not add up.
        if file.suffix == ".pdf":
            document = reader.read(content, file.name, Options(as_text=True))
            if xml["number"] in document.content:  # Two samples embed another invoice's XML.
                page = from_pages(document.pages, is_scan=False).as_value()
                assert verdict(page, xml) == "right", file.name


def test_a_hotels_payment_is_not_taken_for_its_lines():
    stay = [
        ("Description", "Debit", "Credit"),
        ("Room", "90.00"),
        ("Bar", "10.00"),
        ("Card", "", "100.00"),
    ]
    content = pdf(*lines_at(700, (72, 300, 400), *stay), (72, 500, "Total £100.00"))
    assert [line["description"] for line in value_of(content)["lines"]] == ["Room", "Bar"]


def test_the_model_is_not_asked_to_make_an_invoice_of_a_reminder(engine, model):
    model.script = lambda asked: dict.fromkeys(asked.schema["properties"], "7")
    content = pdf(*lines_at(700, (72,), ["Reminder"], ["Invoice no. 7"], ["Total £5.00"]))
    value = result_of(engine, "read_invoice", file=stored("a.pdf", content))
    assert (value["number"], value["total"]) == (None, None)
