"""The gallery's libraries, the jobs that fit each, and the server of its pages."""

import mimetypes
import time

import pytest

from tests.browser.portal import fill
from tests.support.daemon import TOOLS
from tests.support.web import Reply

HOME = TOOLS / "gallery"
SUPPLIERS = ["Acme", "Bolt", "Cyan", "Dune", "Echo", "Fern", "Gull"]
# The policy keeps libraries from fetching their fonts elsewhere.
PAGE = """<!doctype html><meta charset=utf-8><title>Ledger</title><meta http-equiv=content-security-policy
content="default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:">
<link rel=stylesheet href=/built/{0}.css><body style="margin: 16px; font-family: sans-serif">
<nav><a href=/>Home</a> <a href=/>Invoices</a> <a href=/>Reports</a></nav>
<main><h1>Invoices</h1><div id=root></div></main><script type=module src=/built/{0}.js></script>"""

# For each field of a form: the action, and what the widget must hold afterwards.
FIELDS = {
    "customer": ({"do": "select", "target": "Customer", "value": "Customer 17"}, "Customer 17"),
    "payer": ({"do": "select", "target": "Payer", "value": "Customer 173"}, "Customer 173"),
    "due": (fill("Due date", "2027-03-09"), "2027-03-09"),
    "approved": ({"do": "check", "target": "Approved"}, True),
    "receipt": ({"do": "upload", "target": "Receipt", "value": "{{ file.output }}"}, "receipt.txt"),
    "message": (fill("Message", "Please send a copy"), "Please send a copy"),
    "phone": (fill("Phone", "2025550143"), "2025550143"),
}
# Each library's listings, and the fields of its form, in the batches in which they were added.
BATCHES = {
    1: {
        "ag-grid": "wide paged fetched",
        "mui": "wide customer payer due approved",
        "antd": "grid paged cards customer payer due approved receipt",
        "slickgrid": "wide",
        "datatables": "paged",
        "select2": "customer payer",
        "react-select": "customer payer",
        "flatpickr": "due",
        "inputmask": "phone due",
        "tinymce": "message",
        "dropzone": "receipt",
    },
    2: {
        "tabulator": "wide paged",
        "revogrid": "wide",
        "primereact": "grid paged customer payer due approved phone",
        "element-plus": "grid paged customer payer due approved receipt",
        "gridjs": "paged",
        "tom-select": "customer payer",
        "quill": "message",
        "filepond": "receipt",
        "mantine": "customer payer due approved receipt",
    },
    3: {
        "ui5": "more customer payer due approved receipt",
        "fluent": "grid customer payer approved",
        "carbon": "paged payer due approved",
        "vuetify": "grid paged customer payer approved receipt",
        "react-data-grid": "wide",
        "choices": "customer payer",
        "ckeditor": "message",
        "uppy": "receipt",
        "react-datepicker": "due",
    },
    4: {
        "naive-ui": "grid paged customer payer due approved receipt",
        "arco": "grid customer payer due approved",
        "rsuite": "grid payer due approved",
        "w2ui": "grid",
        "shoelace": "payer approved",
        "jquery-ui": "customer due",
        "slim-select": "payer",
        "air-datepicker": "due",
        "trix": "message",
        "imask": "phone",
    },
    5: {
        "vaadin": "wide customer due receipt",
        "blueprint": "grid payer due approved",
        "quasar": "paged customer payer approved receipt",
        "cloudscape": "cards payer due receipt",
        "fomantic": "customer payer due approved",
        "vxe-table": "wide",
        "tui-grid": "wide",
    },
    6: {
        "semi": "grid customer payer due approved",
        "tdesign": "paged payer due approved receipt",
        "spectrum": "wide customer payer due",
        "grommet": "grid payer due receipt",
        "bootstrap-table": "paged",
        "jodit": "message",
        "pikaday": "due",
    },
    7: {
        "layui": "paged payer due approved",
        "buefy": "paged customer due approved receipt",
        "baseui": "customer due receipt",
        "jqgrid": "wide",
        "ka-table": "grid",
        "material-web": "payer approved",
        "virtual-select": "customer payer",
    },
}


def jobs(*, of_forms):
    return [
        pytest.param(library, name, id=f"batch{batch}-{library}-{name}")
        for batch, libraries in BATCHES.items()
        for library, names in libraries.items()
        for name in names.split()
        if (name in FIELDS) == of_forms
    ]


def form_jobs(*fields):
    return [job for job in jobs(of_forms=True) if job.values[1] in fields]


def invoices(*, is_wide):
    for index in range(300):
        n = 100 if 100 <= index < 140 else index
        row = {"Number": f"INV-{1001 + n}", "Supplier": SUPPLIERS[n % 7]}
        notes = {f"Note {x + 1}": f"n{n}.{x}" for x in range(14 if is_wide else 0)}
        yield row | {"Amount": f"{n * 3 + 10}.00"} | notes


class Files(dict):
    """Routes, and behind them the built pages and the libraries' own files."""

    def get(self, path, default):
        file = HOME / path.lstrip("/")
        if path in self or not file.is_file():
            return super().get(path, default)
        return Reply(file.read_bytes(), headers={"Content-Type": mimetypes.guess_type(path)[0]})


@pytest.fixture
def gallery(web, library):
    def slow(_):
        time.sleep(0.3)
        return {}

    def customers(request):
        slow(request)
        names = [f"Customer {n}" for n in range(200, 0, -1)]
        return [name for name in names if request.query.get("q", "").lower() in name.lower()][:20]

    routes = {"/": PAGE.format(library), "/told": {}, "/slow": slow, "/customers": customers}
    web.routes = Files(routes)
    return web


def told(gallery):
    return [request.json for request in gallery.at("/told")]
