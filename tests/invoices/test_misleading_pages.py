"""Pages on which the nearest reading is the wrong one."""

import pytest

from blocks.services.documents.invoices.reading import from_pages
from blocks.services.documents.layout import page_of_text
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
        ("Heron Ltd; 2 Quay Lane", None),
        ("# Statement for; # Heron Ltd", None),
        ("From: Leeds; To: York", None),
        ("Vendor: V-2210", None),
        ("Verkäufer: Frau Moos", None),
        ("Item | Supplier | Cost; Seeds | Fern Farm | 5.00", None),
    ],
)
def test_the_supplier_is_given_only_where_it_can_be_no_one_else(head, supplier):
    assert read(f"{head}; Invoice no. 7; Date: 3 May 2026; Total £5.00")["supplier"] == supplier
