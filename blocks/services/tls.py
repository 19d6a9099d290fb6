"""Whose certificates are trusted."""

import os
import ssl
from pathlib import Path

import certifi
import truststore


def tls_context() -> ssl.SSLContext:
    """The machine's authorities, the public ones, and those in SSL_CERT_FILE.

    OpenSSL by itself would trust that file in place of the others.
    """
    context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    if (own := Path(os.environ.get("SSL_CERT_FILE", ""))).is_file():
        context.load_verify_locations(own)
    return context
