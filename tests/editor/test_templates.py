"""Each template runs as it is shipped, against servers on loopback."""

import csv
import io
from datetime import date
from decimal import Decimal
from email.message import EmailMessage

import pytest
import trustme
from django.conf import settings

from blocks.loader import load_bytes
from builder.publishing import publish
from runs.demo import portal
from runs.demo.invoices import Invoice, as_pdf
from runs.retries import retry
from runs.storage import store_upload
from tests.blocks.test_reading_tables import rows_in
from tests.support import imap
from tests.support.engine import RunView
from tests.support.stores import Sshd
from tests.support.web import Reply

EXAMPLES = settings.ASSETS / "examples"


def template(name):
    return publish(load_bytes((EXAMPLES / f"{name}.yaml").read_bytes()))


def upload(text):
    return {"artifact_id": store_upload(io.BytesIO(text.encode()), "sheet.csv").id}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_open_invoices_are_mailed_once_approved_and_only_once(engine, mail):
    engine.credential("portal", username=portal.USERNAME, password=portal.password())
    version = template("1-supplier-invoices")
    inputs = {"portal_url": portal.address(), "portal": "portal", "finance": "pay@example.com"}
    run = engine.run(version, inputs)
    assert (run.status, mail.messages) == ("paused", []), run
    assert run.answer(approved=True).status == "completed"
    assert engine.run(version, inputs).status == "completed"
    (message,) = mail.to("pay@example.com")
    names = [file.get_filename() for file in message.iter_attachments()]
    assert names == ["INV-2042.pdf", "INV-2044.pdf", "INV-2046.pdf"]


@pytest.mark.slow
def test_rows_are_typed_into_a_form_and_the_next_run_does_only_the_failures(engine, web, mail):
    web.routes["/"] = """<form method="post" action="/send"><label>Name <input name="n"></label>
        <label>Email <input name="e"></label><button>Submit</button></form>"""
    refused = {"Bo"}

    def answer(sent):
        if sent.form["n"] in refused:
            return '<p role="alert">We do not know you.</p>'
        return f"<h1>Thank you</h1><dl><dt>Confirmation</dt><dd>C-{sent.form['n']}</dd></dl>"

    def report():
        content = next(mail.messages[-1].iter_attachments()).get_payload(decode=True)
        return [
            (it["Name"], it["Confirmation"], it["Status"], it["Reason"]) for it in rows_in(content)
        ]

    web.routes["/send"], version = answer, template("2-spreadsheet-to-form")
    sheet = upload("Name,Email\nAda,ada@example.com\nBo,bo@example.com\nCy,cy@example.com\n")
    inputs = {"sheet": sheet, "form_url": web.url, "report_to": "ops@example.com"}
    engine.result(version, inputs)
    assert mail.messages[0]["Subject"] == "1 of 3 rows failed"
    ada, bo, cy = report()
    assert (ada, bo[:3], cy[1]) == (("Ada", "C-Ada", "Done", None), ("Bo", None, "Failed"), "C-Cy")
    assert "We do not know you." in bo[3]

    refused.clear()
    engine.result(version, inputs)
    assert [sent.form["n"] for sent in web.at("/send")] == ["Ada", "Bo", "Cy", "Bo"]
    earlier = ("Skipped", "Another run has done it.")
    assert report() == [(*ada[:2], *earlier), ("Bo", "C-Bo", "Done", None), (*cy[:2], *earlier)]

    refused.add("Eve")
    sheet = upload("Name,Email\nDi,di@example.com\nDi Junior,di@example.com\nEve,\n")
    run = engine.run(version, inputs | {"sheet": sheet})
    assert [row[2] for row in report()] == ["Done", "Done", "Failed"]
    refused.clear()
    assert RunView(retry(run.row, None, "ada").id).wait().status == "completed"
    assert report() == [(name, f"C-{name}", "Done", None) for name in ("Di", "Di Junior", "Eve")]


def test_a_channel_is_told_only_when_the_page_has_changed(engine, web):
    web.routes["/chat"] = "ok"
    version = template("3-watch-a-page")
    for price in ("£10", "£10", "£12"):
        web.routes["/"] = f"<dl><dt>Price</dt><dd>{price}</dd></dl>"
        engine.result(version, {"page_url": web.url, "channel_url": f"{web.url}/chat"})
    assert [sent.json["text"] for sent in web.at("/chat")] == [
        f"Price went from £10 to £12: {web.url}"
    ]


def test_every_page_of_a_list_arrives_as_one_csv_on_sftp(engine, web, tmp_path):
    def page(sent):
        number = int(sent.query.get("page", 1))
        if sent.headers["Authorization"] != "Bearer the-token":
            return Reply("", 401)
        following = f"/list?page={number + 1}" if number < 3 else None
        return {"data": [{"id": f"00{number}"}], "next": following}

    web.routes["/list"] = page
    with Sshd() as sshd:
        engine.credential("api", secret_value="the-token")
        engine.credential("ssh", username=sshd.username, password=sshd.private_key)
        server = {"server": "127.0.0.1", "port": sshd.port, "account": "ssh"}
        inputs = {"api_url": f"{web.url}/list", "api_token": "api", "folder": str(tmp_path)}
        engine.result(template("4-api-to-sftp"), inputs | server)
    (file,) = tmp_path.glob("export-*.csv")
    assert [row["id"] for row in rows_of(file.read_text())] == ["001", "002", "003"]


def invoice_email(order, amount):
    message = EmailMessage()
    message["Subject"], message["From"] = "Your invoice", "billing@example.com"
    message.set_content("It is attached.")
    invoice = Invoice("1", f"Alder Order: {order}", date(2026, 1, 5), Decimal(amount), "Open")
    message.add_attachment(as_pdf(invoice), "application", "pdf", filename="invoice.pdf")
    return message


def test_emailed_invoices_that_differ_from_their_order_are_reported(engine, mail, monkeypatch):
    authority = trustme.CA()
    amounts = {"PO-1": "1240.00", "PO-2": "99.00", "PO-9": "5.00"}
    with (
        imap.Dovecot(authority.issue_cert("127.0.0.1")) as dovecot,
        authority.cert_pem.tempfile() as trusted,
    ):
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        dovecot.put("accounts", *(invoice_email(*it) for it in amounts.items()))
        engine.credential("box", username="accounts", password=imap.PASSWORD)
        server = {"mail_server": "127.0.0.1", "port": dovecot.port, "mailbox": "box"}
        orders = upload("Order,Total\nPO-1,1240.00\nPO-2,90.00\n")
        inputs = server | {"orders": orders, "report_to": "ops@example.com"}
        engine.result(template("5-match-emailed-invoices"), inputs)
    (message,) = mail.messages
    assert message["Subject"] == "1 of 3 invoices match their order"
    lines = message.get_body().get_content().splitlines()
    assert lines == ["The amount differs: PO-2", "There is no such order: PO-9"]


@pytest.mark.parametrize(("approved", "word"), [(True, "Approved"), (False, "Not approved")])
def test_a_request_is_answered_by_email_either_way(engine, mail, approved, word):
    inputs = {"item": "A desk", "amount": "240", "email": "bo@example.com"}
    run = engine.run(template("6-request-with-approval"), inputs)
    assert run.answer(approved=approved, comment="See me.").status == "completed"
    (message,) = mail.to("bo@example.com")
    assert message["Subject"] == f"{word}: A desk"
    assert "See me." in message.get_body().get_content()
