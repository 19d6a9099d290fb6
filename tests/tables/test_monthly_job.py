"""The templates for the monthly job, as they are shipped."""

import re
from contextlib import ExitStack
from datetime import date, timedelta
from decimal import Decimal

import pytest

from runs import retries
from runs.demo.invoices import Invoice, as_pdf
from runs.models import Table, TableRow
from runs.tables.saving import Author, save_rows
from tests.editor.test_templates import template
from tests.support.client import admin_client
from tests.support.engine import RunView
from tests.support.web import Reply, Web

LAST_MONTH = date.today().replace(day=1) - timedelta(days=3)
SIGN_IN = """<form method="post" action="/in"><label>User <input name="user"></label>
<label>Password <input type="password" name="password"></label><button>Sign in</button></form>"""


def open_portal(web, supplier):
    """Every supplier has an invoice 1001."""

    def sign_in(sent):
        if sent.form["password"] != "the right one":
            return f'<p role="alert">Wrong password.</p>{SIGN_IN}'
        return Reply("", 303, {"Location": "/invoices"})

    web.routes |= {"/": SIGN_IN, "/in": sign_in}
    web.routes["/invoices"] = (
        '<a href="/out">Sign out</a><table><tr><th>Number<th>Get'
        '<tr><td>1001<td><a href="/1001.pdf">PDF</a></table>'
    )
    content = as_pdf(Invoice("1001", supplier, LAST_MONTH, Decimal("120.00"), "Open"))
    web.routes["/1001.pdf"] = Reply(content, headers={"Content-Type": "application/pdf"})


def missing_in_view(client):
    page = client.get(f"{Table.objects.get(name='Ledger').get_absolute_url()}missing/").text
    return [
        re.search(r">(\w+)</a>", line)[1] for line in page.split("<tr>") if 'class="gap"' in line
    ]


@pytest.mark.slow
def test_two_suppliers_fail_and_show_as_missing_and_a_retry_fills_them(engine, mail, tmp_path):
    with ExitStack() as stack:
        portals = {name: stack.enter_context(Web()) for name in ("Alder", "Down", "Locked")}
        for name, web in portals.items():
            open_portal(web, name)
            engine.credential(name, username="us", password="the right one")
        portals["Down"].routes["/"] = Reply("Back soon", 500)
        engine.credential("Locked", username="us", password="an old one")
        engine.credential("accounts", type="folder", path=str(tmp_path))
        fetcher = template("8-invoices-from-a-portal").workflow.title
        suppliers = [
            {"Supplier": name, "Workflow": fetcher, "Portal": web.url, "Credential": name}
            for name, web in portals.items()
        ]
        save_rows("Suppliers", suppliers, [], Author("Ada"))
        inputs = {"place": "accounts", "report_to": "ops@example.com"}
        job, client = template("7-monthly-invoices"), admin_client()

        run = engine.run(job, inputs)
        assert (run.status, run.failed_items) == ("completed", 2), run
        assert mail.messages[0]["Subject"].startswith("Invoices: 2 of 3 suppliers missing, and")
        assert "Locked: " in mail.messages[0].get_content()
        assert missing_in_view(client) == ["Down", "Locked"]

        open_portal(portals["Down"], "Down")
        engine.credential("Locked", username="us", password="the right one")
        again = RunView(retries.retry(run.row, None, "ada").id).wait()
        assert (again.status, again.failed_items) == ("completed", 0), again
        assert missing_in_view(client) == []
        assert mail.messages[1]["Subject"] == "Invoices: 0 of 3 suppliers missing"
        assert mail.messages[1]["Message-ID"] != mail.messages[0]["Message-ID"]
        engine.result(job, inputs)

    assert [len(web.at("/1001.pdf")) for web in portals.values()] == [1, 1, 1]
    names = [f"{name} {LAST_MONTH} 1001.pdf" for name in portals]
    assert sorted(file.name for file in tmp_path.rglob("*.pdf")) == names
    for (supplier, web), name in zip(portals.items(), names, strict=True):
        assert (tmp_path / supplier / name).read_bytes() == web.routes["/1001.pdf"].body
    ledger = [row.cells for row in TableRow.objects.filter(table__name="Ledger").order_by("id")]
    assert [(it["c6"], it["c8"]["filename"]) for it in ledger] == [("120.00", it) for it in names]


@pytest.mark.slow
def test_an_invoice_that_fails_is_reported_and_holds_up_no_other(engine, mail, web, tmp_path):
    open_portal(web, "Alder")
    more = "".join(f'<tr><td>{it}<td><a href="/{it}.pdf">PDF</a>' for it in (1002, 1003))
    web.routes["/invoices"] = web.routes["/invoices"].replace("</table>", f"{more}</table>")
    web.routes["/1002.pdf"] = Reply("Down", 500)
    web.routes["/1003.pdf"] = Reply(b"%PDF-1.4 cut", headers={"Content-Type": "application/pdf"})
    engine.credential("Alder", username="us", password="the right one")
    engine.credential("accounts", type="folder", path=str(tmp_path))
    fetcher = template("8-invoices-from-a-portal").workflow.title
    alder = {"Supplier": "Alder", "Workflow": fetcher, "Portal": web.url, "Credential": "Alder"}
    save_rows("Suppliers", [alder], [], Author("Ada"))

    run = engine.run(
        template("7-monthly-invoices"), {"place": "accounts", "report_to": "a@b.example"}
    )

    assert (run.failed_items, len(list(tmp_path.rglob("*.pdf")))) == (2, 1)
    report = mail.messages[0].get_content()
    assert "Alder: 1 of its invoices could not be fetched." in report
    assert "Alder, invoice 1003: " in report
    page = admin_client().get(f"/runs/{run.id}/?at=each_supplier[0]").text
    assert page.count("Partly done") >= 4  # Both loops, the supplier, and the child's block.
