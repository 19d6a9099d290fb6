"""SQL Server's driver, with two mends for which it has no option."""

from typing import Any

import pytds
import pytds.tls
from cryptography import x509

from blocks.errors import BlockError

_connect = pytds._connect


def _connect_only_as_given(**options: Any) -> Any:
    """It would follow a server to an address that the network guard never saw."""
    if options["sock"] is None:
        raise BlockError(
            f"The database sends its clients on to {options['host']}:{options['port']}.",
            hint="Connect to that address, or in Azure set the connection policy to Proxy.",
            retryable=False,
        )
    return _connect(**options)


def _is_certificate_of(cert: Any, name: bytes) -> bool:
    """Its own check calls what pyOpenSSL no longer has."""
    certificate, host = cert.to_cryptography(), name.decode().lower()
    try:
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return any(str(it.value).lower() in (host, f"*.{host.partition('.')[2]}") for it in names)


# tests/connections/test_sql_server.py fails if either place changes.
pytds.tls.validate_host = _is_certificate_of
pytds._connect = _connect_only_as_given
connect = pytds.connect
