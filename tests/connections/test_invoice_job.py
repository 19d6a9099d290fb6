"""From an email to a share, a database and a person, on real servers and with no code."""

from secrets import token_hex

import psycopg
import pytest

from blocks.loader import load_bytes
from builder.publishing import publish
from runs.models import Artifact, PolledTrigger
from tests.blocks.documents import pdf
from tests.connections.test_triggers import look
from tests.editor.test_templates import EXAMPLES
from tests.support.mailboxes import email, mailbox_fields


def invoice(supplier, number, order, day, net):
    lines = [
        f"{supplier}, VAT GB123456789",
        "Invoice",
        f"Invoice number: {number}",
        f"Invoice date: {day}",
    ]
    lines += [f"Order number: {order}"] if order else []
    lines += [f"Subtotal: {net}.00", f"VAT 20%: {net // 5}.00", f"Total due: {net * 6 // 5}.00 GBP"]
    attached = (f"{number}.pdf", pdf(*((72, 750 - 24 * n, line) for n, line in enumerate(lines))))
    return email(f"Invoice {number}", "billing@example.com", attached, ("terms.txt", b"Terms"))


@pytest.mark.parametrize("place", ["smb"], indirect=True)
def test_an_emailed_invoice_is_filed_and_a_mismatch_goes_to_a_person(
    engine, place, dovecot, postgres, api
):
    with psycopg.connect(postgres) as database:
        database.execute(
            "DROP TABLE IF EXISTS orders; CREATE TABLE orders (number text, total numeric(10, 2))"
        )
        database.execute("INSERT INTO orders VALUES ('PO-1001', 120), ('PO-1002', 200)")
    account = token_hex(4)
    engine.credential("mail", **mailbox_fields(dovecot, account))
    engine.credential("invoices", **place.fields)
    engine.credential("orders", type="database", url=postgres)
    dovecot.put(account, invoice("Alder Ltd", "A-0", "PO-1001", "2025-12-05", 100))
    version = publish(load_bytes((EXAMPLES / "9-emailed-invoice-to-share.yaml").read_bytes()))
    body = {"type": "new_email", "connection": "mail", "pattern": "*.pdf", "parameter": "email"}
    reply = api(f"/workflows/{version.workflow_id}/triggers", body)
    trigger = PolledTrigger.objects.get(pk=reply.json()["trigger_id"])

    dovecot.put(
        account,
        invoice("Alder Ltd", "A-1", "PO-1001", "2026-01-05", 100),
        email("Lunch?"),
        invoice("Birch Ltd", "B-2", "PO-1002", "2026-02-07", 200),
        invoice("Birch Ltd", "B-3", None, "2026-02-08", 50),
    )
    agrees, differs, has_no_order = look(trigger)

    assert agrees.status == "completed", agrees
    assert (differs.status, has_no_order.status) == ("paused", "paused"), (differs, has_no_order)
    assert "B-2 does not agree" in differs.waiting_for[0]["info"]["instructions"]
    assert differs.answer(approved=True).status == "completed"
    assert set(place.files()) == {
        "Alder Ltd/2026-01/A-1.pdf",
        "Birch Ltd/2026-02/B-2.pdf",
        "Birch Ltd/2026-02/B-3.pdf",
    }
    assert (look(trigger), Artifact.objects.count()) == ([], 3)
