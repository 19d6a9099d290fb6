import struct
from pathlib import Path

import pytest

from blocks.errors import BlockError
from blocks.services.documents.base import Options
from blocks.services.documents.reader import read
from tests.blocks.documents import pdf, scan, word, xlsx, zipped
from tests.blocks.one import block, failure_of, result_of, stored

INVOICE = pdf(
    (400, 600, "100.00"),
    (400, 580, "1,240.00 EUR"),
    (72, 760, "The total is due in 30 days."),
    (72, 700, "Invoice number"),
    (300, 700, "Date"),
    (72, 685, "000417"),
    (300, 685, "31 Jan 2026"),
    (72, 650, "Order:"),
    (72, 635, "Supplier: Alder & Co, Leeds"),
    (300, 600, "Subtotal"),
    (300, 580, "Total"),
)
LINES = ["Invoice from Alderbrook Paper Limited", "Please pay this within thirty days"]
LINES += ["Thank you for your order of paper", "Total due: 1240.50"]
TOTAL = {"total": {"after": "Total due"}}


def test_fields_are_found_where_a_reader_sees_them(engine):
    fields = {
        "total": {"after": "total:"},
        "number": {"below": "Invoice number"},
        "date": {"after": "Date"},
        "supplier": {"after": "Supplier", "before": ","},
        "order": {"after": "Order", "required": False},
        "days": {"pattern": r"due in (\d+) days"},
    }
    assert result_of(engine, "pdf_parser", file_url=stored("a", INVOICE), fields=fields) == {
        "total": "1,240.00 EUR",
        "number": "000417",
        "date": "31 Jan 2026",
        "supplier": "Alder & Co",
        "order": None,
        "days": "30",
    }


def test_a_field_that_is_not_there_fails_and_suggests_a_caption(engine):
    file, fields = stored("a.pdf", INVOICE), {"who": {"after": "Suplier"}}
    reason = failure_of(engine, "file_url_parser", file_url=file, fields=fields)
    assert '"a.pdf" has no text after "Suplier". Did you mean "Supplier"?' in reason


@pytest.mark.parametrize(
    "make",
    [
        lambda: scan(LINES, "PNG"),
        lambda: scan(LINES, "JPEG", turned=90),
        lambda: scan(LINES, "PDF"),
        lambda: word("Hello", ["Total due", "1240.50"]),
        lambda: xlsx(Bill=[["Hello"], ["Total due", None, "1240.50"]]),
        lambda: b"Hello\r\nTotal due: 1240.50\r\n",
    ],
    ids=["picture", "sideways photo", "scanned PDF", "Word", "Excel", "text"],
)
def test_every_kind_of_document_is_told_by_its_content_and_read(engine, make):
    file = stored("download", make())
    assert result_of(engine, "file_url_parser", file_url=file, fields=TOTAL) == {"total": "1240.50"}


def test_a_scan_with_no_ocr_installed_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(BlockError, match="tesseract-ocr"):
        read(scan(LINES, "PDF"), "a.pdf", Options())


@pytest.mark.parametrize(
    ("name", "content", "value"),
    [
        ("a", '{"id": "007", "n": [1]}'.encode("utf-16"), {"id": "007", "n": [1]}),
        ("a.jsonl", b'{"a": 1}\r\n{"a": 2}\r\n', [{"a": 1}, {"a": 2}]),
        ("a.txt", b"Dear Ada, hello.\nYes, we paid.", "Dear Ada, hello.\nYes, we paid."),
        ("a.txt", b"a\tb\n1\t2", [{"a": "1", "b": "2"}]),
        ("a", pdf((72, 700, "Hello there")), "Hello there"),
        ("a", word("Hello", ["a", "b"]), "Hello\na\tb"),
    ],
    ids=range(6),
)
def test_with_no_fields_a_file_gives_its_content(name, content, value):
    assert read(content, name, Options()).content == value


def test_a_zip_gives_its_files_under_plain_names(engine):
    members = {"../../a.csv": "x\n1", "in/a.csv": "x\n2", "__MACOSX/._a.csv": "", "in/": ""}
    run = engine.run([block("file_url_parser", file_url=stored("all.zip", zipped(members)))])
    found = {file["filename"]: run.read(file) for file in run.result}
    assert found == {"a.csv": b"x\n1", "a (2).csv": b"x\n2"}


def locked(name):
    """Made with pypdf, Info-ZIP and pyzipper. The password is "sésame 1"."""
    return (Path(__file__).with_name("locked") / name).read_bytes()


@pytest.mark.parametrize("name", ["aes.pdf", "classic.zip"])
def test_a_locked_file_opens_with_its_password_and_otherwise_asks_for_it(engine, name):
    file = stored(name, locked(name))
    engine.credential("word", secret_value="sésame 1")
    run = engine.run([block("file_url_parser", file_url=file, password="{{ secrets.word }}")])
    text = run.result if name.endswith("pdf") else run.read(run.result[0]).decode()
    assert text == "Total due: 12.50"
    for wrong in (None, "sesame"):
        reason = failure_of(engine, "file_url_parser", file_url=file, password=wrong)
        assert "It has a password. Give the right one" in reason


@pytest.mark.parametrize("password", [None, "sésame 1"])
def test_a_zip_with_aes_encryption_says_how_to_pack_it(password):
    with pytest.raises(BlockError, match=r"AES encryption.*ZipCrypto"):
        read(locked("aes.zip"), "a.zip", Options(password=password))


def test_a_zip_that_unpacks_past_the_limit_is_refused_unopened(engine):
    content = zipped({"a": "12345"}).replace(struct.pack("<I", 5), struct.pack("<I", 600_000_000))
    reason = failure_of(engine, "file_url_parser", file_url=stored("a.zip", content))
    assert "unpacks to more than the limit of 500 MB" in reason


def test_a_sheet_with_cells_in_far_corners_does_not_stop_the_worker(engine):
    book = xlsx(Big=[["a"], *[[]] * 1_000_000, [None] * 16_000 + ["z"]])
    assert '"a.xlsx" cannot be read' in failure_of(
        engine, "file_url_parser", file_url=stored("a.xlsx", book)
    )
    assert result_of(engine, "file_url_parser", file_url=stored("a.csv", "a\n1")) == [{"a": "1"}]


def test_what_is_not_the_file_is_refused(engine, web):
    web.routes["/inv.pdf"] = "<html><body>Please sign in</body></html>"
    refusals = {
        "sign-in or error page": f"{web.url}/inv.pdf",
        "404": f"{web.url}/gone.pdf",
        "cannot read paths on the server": "/etc/hostname",
        "no file to read": [],
        "an object that holds none": {"Nr": "1"},
        "damaged or incomplete PDF": stored("a.pdf", INVOICE[:60]),
        "not valid JSON": stored("a.json", '{"a": 1,}'),
        "limit of 100 MB": stored("a.csv", "a") | {"file_size": 10**9},
    }
    for words, source in refusals.items():
        assert words in failure_of(engine, "file_url_parser", file_url=source)
