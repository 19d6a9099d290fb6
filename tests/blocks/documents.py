"""Small files of each kind, made by the libraries that write them."""

import io
import zipfile

import docx
import xlsxwriter
from PIL import Image, ImageDraw, ImageFont


def saved(save, *arguments, **options):
    content = io.BytesIO()
    save(content, *arguments, **options)
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def xlsx(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def word(paragraph, cells):
    document = docx.Document()
    document.add_paragraph(paragraph)
    for cell, text in zip(document.add_table(1, len(cells)).rows[0].cells, cells, strict=True):
        cell.text = text
    return saved(document.save)


def scan(lines, kind, turned=0):
    picture = Image.new("L", (1200, 100 + 70 * len(lines)), "white")
    font = ImageFont.load_default(40)
    ImageDraw.Draw(picture).multiline_text((50, 50), "\n".join(lines), font=font, spacing=25)
    return saved(picture.rotate(turned, expand=True).save, kind, resolution=300)


def pdf(*placed):
    """A page with each (x, y, text), drawn in that order."""
    stream = " ".join(f"BT /F 11 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in placed)
    return (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        "2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
        "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"
        f"4 0 obj <</Length {len(stream)}>> stream\n{stream}\nendstream endobj\n"
        "trailer <</Root 1 0 R>>\n%%EOF"
    ).encode()


def amounts_sheet(*amounts, shown="#,##0.00"):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write(1, 2, "Amount")
        sheet.write_column(2, 2, amounts, book.add_format({"num_format": shown}))
    return content.getvalue()
