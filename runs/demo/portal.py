"""The demo's supplier portal: a real web server, on a loopback port of its own."""

import threading
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from django.http.cookie import parse_cookie
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare, salted_hmac

from runs.demo.invoices import as_pdf, invoices

HOST = "demo-portal.test"  # Only the browsers of runs know this name.
USERNAME = "accounts@larkfield.example"
PAYMENTS = "/payments"
COOKIE = "demo_portal"


def password() -> str:
    """Different in every installation, and easy to type when trying the recorder."""
    return f"harbour-{int(salted_hmac('demo portal', 'password').hexdigest(), 16) % 10**4:04}"


def _session() -> str:
    return salted_hmac("demo portal", "session").hexdigest()


@cache
def port() -> int:
    """Start this process's portal, if it is not running, and give its port."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Portal)
    threading.Thread(target=server.serve_forever, name="demo portal", daemon=True).start()
    return server.server_port


def address() -> str:
    return f"http://127.0.0.1:{port()}"


class _Portal(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        session = parse_cookie(self.headers.get("Cookie", "")).get(COOKIE, "")
        files = {f"/invoices/{invoice.number}.pdf": invoice for invoice in invoices()}
        if self.path == PAYMENTS:
            self._page({"payment_form": True})
        elif not constant_time_compare(session, _session()):
            self._page({})
        elif invoice := files.get(self.path):
            disposition = f'attachment; filename="{invoice.number}.pdf"'
            headers = {"Content-Type": "application/pdf", "Content-Disposition": disposition}
            self._reply(HTTPStatus.OK, headers, as_pdf(invoice))
        else:
            self._page({"invoices": invoices(), "username": USERNAME})

    def do_POST(self) -> None:
        length = min(int(self.headers.get("Content-Length") or 0), 10_000)
        form = dict(parse_qsl(self.rfile.read(length).decode(errors="replace")))
        is_right = constant_time_compare(form.get("password", ""), password())
        if self.path == PAYMENTS:
            self._take_payment_notice(form.get("number", "").strip())
        elif form.get("email") == USERNAME and is_right:
            cookie = f"{COOKIE}={_session()}; HttpOnly; Path=/; SameSite=Lax"
            self._reply(HTTPStatus.SEE_OTHER, {"Location": "/invoices", "Set-Cookie": cookie})
        else:
            self._page({"refused": True})

    def _take_payment_notice(self, number: str) -> None:
        """A form to practise on. It keeps nothing."""
        if number in (invoice.number for invoice in invoices()):
            self._page({"confirmation": number.replace("INV", "PAY")})
        else:
            self._page({"payment_form": True, "refused": True, "number": number})

    def _page(self, context: dict[str, Any]) -> None:
        page = render_to_string("demo/portal.html", context).encode()
        self._reply(HTTPStatus.OK, {"Content-Type": "text/html; charset=utf-8"}, page)

    def _reply(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any, **__: Any) -> None:
        """Keep its requests out of the server's log."""
