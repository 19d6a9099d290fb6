import io

import docx
import pytest
from pypdf import PdfReader

from blocks.services.documents.base import Options
from blocks.services.documents.reader import read
from tests.blocks.documents import form, pages, pdf, saved
from tests.blocks.one import block, failure_of, stored

RISKY = "<b>Zoë & {{ secrets }}</b>"


def made(engine, block_type, **fields):
    """The bytes of each file that the block makes."""
    run = engine.run([block(block_type, **fields)], constants={"risky": RISKY})
    assert run.status == "completed", run
    return [run.read(file) for file in run.artifacts("download")]


def text_in(content, name="a", **options):
    return read(content, name, Options(**options)).content


def template(*pieces):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for piece in pieces:
        paragraph.add_run(piece).bold = piece.startswith("{{")
    document.sections[0].footer.paragraphs[0].text = "Ref {{ Invoice no. }}"
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "{{ lines.what }}", "{{ lines.sum | format_number }}"
    return stored("letter.docx", saved(document.save))


def test_a_word_template_is_filled_across_its_pieces_and_rows(engine):
    lines = [{"what": "Ink\nblack", "sum": 1200}, {"what": "{{ risky }}", "sum": 2}]
    values = {"name": "{{ risky }}", "Invoice no.": "007", "lines": lines}
    file = template("Dear ", "{{ na", "me }", "}, hello")
    (content,) = made(engine, "fill_document", file=file, values=values)
    assert text_in(content) == f"Dear {RISKY}, hello\nInk\nblack\t1,200.00\n{RISKY}\t2.00\nRef 007"
    runs = docx.Document(io.BytesIO(content)).paragraphs[0].runs
    assert [run.text for run in runs if run.bold] == [RISKY]


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        ("{{ nme }}", 'Did you mean "name"'),
        ("{{ secrets }}", "Nothing is named"),
        ("{{ name", "not like"),
    ],
)
def test_a_mark_that_cannot_be_filled_fails(engine, mark, words):
    values = {"name": "Ada", "Invoice no.": 1, "lines": []}
    assert words in failure_of(engine, "fill_document", file=template(mark), values=values)


def test_a_pdf_form_is_filled_and_reads_back(engine):
    file = stored("claim.pdf", form(Name="", Amount="1", Urgent=False, Late=True))
    values = {"name": "Zoë (Жанна)", "Amount": 84.2, "Urgent": "yes", "Late": ""}
    (content,) = made(engine, "pdf_fill", file_url=file, values=values)
    assert text_in(content) == "Name Zoë (Жанна)\nAmount 84.2\nUrgent [x]\nLate [ ]"
    refusals = {
        'Did you mean "Amount"': {"Amuont": 1},
        "neither yes nor no": {"Urgent": "maybe"},
        "at most 30": {"Name": "x" * 31},
    }
    for words, values in refusals.items():
        assert words in failure_of(engine, "pdf_fill", file_url=file, values=values)
    flat = stored("a.pdf", pdf((72, 700, "Name")))
    assert "no form fields" in failure_of(engine, "pdf_fill", file_url=flat, values={"Name": "A"})


def test_merged_forms_keep_their_own_values(engine):
    files = [stored("a.pdf", form(Name=name)) for name in ("Ada", "Bo")]
    (content,) = made(engine, "merge_pdf", files=files, filename="all")
    assert text_in(content) == "Name Ada\n\nName Bo"
    reason = failure_of(engine, "merge_pdf", files=[*files, stored("b.csv", "a")])
    assert '"b.csv" cannot be merged. It is not a PDF' in reason


BUNDLE = pages(*(pdf((72, 700, text)) for text in ("Cover", "Invoice 1", "Terms", "Invoice 2")))


@pytest.mark.parametrize(
    ("way", "texts"),
    [
        ({"pages": "2-3, 4-"}, ["Invoice 1\n\nTerms", "Invoice 2"]),
        ({"pages": 3}, ["Terms"]),
        ({"pages": "every 3"}, ["Cover\n\nInvoice 1\n\nTerms", "Invoice 2"]),
        ({"at_text": "invoice"}, ["Cover", "Invoice 1\n\nTerms", "Invoice 2"]),
    ],
)
def test_a_pdf_is_split(engine, way, texts):
    run = engine.run([block("split_pdf", file_url=stored("a.pdf", BUNDLE), **way)])
    assert [text_in(run.read(part)) for part in run.result["documents"]] == texts


def test_a_split_that_cannot_be_made_fails(engine):
    file = stored("a.pdf", BUNDLE)
    assert 'It has 4 pages, so no "3-5"' in failure_of(
        engine, "split_pdf", file_url=file, pages="3-5"
    )
    assert "No page" in failure_of(engine, "split_pdf", file_url=file, at_text="Order")


def test_skyverns_pdf_blocks_run_as_imported(engine, model, web):
    web.routes["/a.pdf"] = pages(BUNDLE)
    web.routes["/form.pdf"] = form(Name="", Note="")
    parts = {"documents": [{"name": "first", "first_page": 2, "last_page": 3}]}
    model.script = lambda asked: parts if "<page" in asked.text else {"Name": "Ada", "Note": None}
    blocks = [
        block("split_pdf", "cut", file_url=f"{web.url}/a.pdf", prompt="By invoice", llm_key="X"),
        block("pdf_fill", file_url=f"{web.url}/form.pdf", prompt="Fill it", payload={"who": "Ada"}),
    ]
    run = engine.run({"title": "T", "workflow_definition": {"parameters": [], "blocks": blocks}})
    assert run.status == "completed", run
    assert run.output["cut_output"]["skipped"] == [1, 4]
    assert run.output["cut_output"]["documents"][0]["file_name"] == "first.pdf"
    assert run.result["skipped_fields"] == ["Note"]
    assert text_in(run.read(run.result["downloaded_files"][0])) == "Name Ada\nNote"


@pytest.mark.parametrize("ending", ["pdf", "docx"])
def test_text_and_rows_become_documents_and_stay_text(engine, ending):
    lines = ["{{ risky }}", "Γειά σου, Жанна"]
    (content,) = made(engine, "write_file", filename=f"a.{ending}", content=lines)
    assert text_in(content) == f"{RISKY}\nΓειά σου, Жанна"
    rows = [{"Name": "{{ risky }}", "Sum": 1}]
    (content,) = made(engine, "write_file", filename=f"a.{ending}", content=rows)
    assert text_in(content).split() == ["Name", "Sum", *RISKY.split(), "1"]


def test_a_pdf_takes_any_script_that_has_a_font_and_never_shows_empty_boxes(engine):
    (content,) = made(engine, "write_file", filename="a.pdf", content="שלום مرحبا")
    assert set("שלום") <= set(PdfReader(io.BytesIO(content)).pages[0].extract_text())
    unassigned = "\U0003fffd"
    assert "no font" in failure_of(engine, "write_file", filename="a.pdf", content=unassigned)


def test_html_and_xml_hold_the_data_as_text(engine):
    rows = [{"Who is": "{{ risky }}", "@id": "1"}, {"Who is": "Bo", "@id": "2"}]
    (page,) = made(engine, "write_file", filename="a.html", content=rows)
    assert text_in(page, "a.xls")[0] == {"Who is": RISKY, "@id": "1"}
    (xml,) = made(engine, "write_file", filename="a.xml", content=rows)
    assert text_in(xml, file_type="xml")["rows"]["row"][0] == {"@id": "1", "Who_is": RISKY}


def test_a_file_is_saved_whole_under_a_new_name_and_keeps_its_kind(engine):
    file = stored("download.xml", "<a/>")
    run = engine.run([block("write_file", filename="Alder 7.pdf", content=[file])])
    assert (run.result["filename"], run.read(run.result)) == ("Alder 7.pdf.xml", b"<a/>")
    two = [file, stored("b.pdf", BUNDLE)]
    assert "One file is needed" in failure_of(engine, "write_file", filename="a.pdf", content=two)
