from blocks.base import Group, Spec
from blocks.catalog.files import file_url_parser


class PdfParser(file_url_parser.FileUrlParser):
    """Read a PDF. It is "Read a file" under the name that Skyvern's workflows use."""

    spec = Spec("pdf_parser", "Read a PDF", Group.MORE, "file-text")
