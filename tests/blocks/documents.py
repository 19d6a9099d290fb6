"""Small files of each kind, made by the libraries that write them."""

import io
import zipfile

import docx
import pypdfium2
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


def pdf(*placed, turned=False):
    """A page with each (x, y, text), drawn in that order."""
    stream = " ".join(f"BT /F 11 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in placed)
    stream = f"0 0.7 -0.7 0 595 0 cm {stream}" if turned else stream
    return (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        "2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
        "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
        "/Encoding/WinAnsiEncoding>>>>>>>> endobj\n"
        f"4 0 obj <</Length {len(stream)}>> stream\n{stream}\nendstream endobj\n"
        "trailer <</Root 1 0 R>>\n%%EOF"
    ).encode("cp1252")


def lines_at(top, columns, *rows):
    """What `pdf` takes, for rows whose cells start at `columns`."""
    return [
        (x, top - 18 * number, text)
        for number, row in enumerate(rows)
        for x, text in zip(columns, row, strict=False)
        if text
    ]


def pages(*contents):
    joined = pypdfium2.PdfDocument.new()
    for content in contents:
        joined.import_pages(pypdfium2.PdfDocument(content))
    return saved(joined.save)


def form(**fields):
    """A form with a caption and a field for each name. A bool is a tick box."""
    captions = [(72, 700 - 30 * at, name) for at, name in enumerate(fields)]
    numbers = " ".join(f"{10 + at} 0 R" for at in range(len(fields)))
    objects = "9 0 obj <</BBox[0 0 9 9]/Length 0>> stream\n\nendstream endobj\n"
    for at, (name, value) in enumerate(fields.items()):
        kind = f"/FT/Tx/V({value})/DA(/F 11 Tf 0 g)/MaxLen 30"
        if isinstance(value, bool):
            state = "Yes" if value else "Off"
            kind = f"/FT/Btn/V/{state}/AS/{state}/AP<</N<</Yes 9 0 R/Off 9 0 R>>>>"
        place = f"/Rect[200 {695 - 30 * at} 400 {713 - 30 * at}]"
        objects += (
            f"{10 + at} 0 obj <</Type/Annot/Subtype/Widget/F 4/T({name}){kind}{place}>> endobj\n"
        )
    fonts = (
        "/DR<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    )
    text = pdf(*captions).decode("cp1252").replace("trailer", f"{objects}trailer")
    text = text.replace("/Catalog", f"/Catalog/AcroForm<</Fields[{numbers}]{fonts}>>")
    text = text.replace("/Contents", f"/Annots[{numbers}]/Contents")
    return saved(pypdfium2.PdfDocument(text.encode("cp1252")).save)


def amounts_sheet(*amounts, shown="#,##0.00"):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write(1, 2, "Amount")
        sheet.write_column(2, 2, amounts, book.add_format({"num_format": shown}))
    return content.getvalue()
