"""Stored credentials, encrypted at rest."""

from contextlib import suppress
from typing import Any, Self

from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import Field, field_validator, model_validator

from accounts.columns import storable
from accounts.encryption import decrypt, encrypt
from accounts.models import StoredCredential
from accounts.stored_connection import StoredConnection
from blocks.errors import BlockError
from blocks.fields import Model, TextList
from blocks.secrets import Credential, authenticator, checked_sites


class CredentialValues(Model):
    """A password with what goes with it, or a plain secret."""

    username: str = ""
    password: str = ""
    totp: str = ""
    sites: TextList = Field(default_factory=list)
    secret_value: str = ""
    certificate: str = ""

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}

    @field_validator("totp")
    @classmethod
    def _is_a_seed(cls, seed: str) -> str:
        try:
            if seed:
                authenticator(seed)
        except ValueError:
            raise ValueError(
                "The two-factor setup key is the key shown beside the QR code (letters and the "
                "digits 2 to 7), or its otpauth:// address."
            ) from None
        return seed

    @field_validator("certificate")
    @classmethod
    def _has_its_key(cls, pem: str) -> str:
        if not pem:
            return pem
        try:
            certificate = x509.load_pem_x509_certificate(pem.encode())
            key = load_pem_private_key(pem.encode(), password=None)
        except (ValueError, TypeError):
            raise ValueError(
                "Give the certificate and its private key together, as PEM with no passphrase. "
                "From a .p12 or .pfx file: openssl pkcs12 -in FILE -nodes -clcerts"
            ) from None
        if key.public_key() != certificate.public_key():
            raise ValueError("That private key belongs to another certificate.")
        return pem

    @field_validator("sites")
    @classmethod
    def _are_sites(cls, sites: list[str]) -> list[str]:
        return checked_sites(sites)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.secret_value) == bool(self.password or self.totp or self.certificate):
            raise ValueError("Give either a password (with its username) or a secret_value.")
        return self


def save_credential(name: str, values: CredentialValues) -> StoredCredential:
    return store(name, values.model_dump())


def store(name: str, values: dict[str, Any]) -> StoredCredential:
    if not name.strip() or len(name) > 200 or name != storable(name):
        raise ValueError("A credential's name is 1 to 200 characters.")
    defaults = {"encrypted": encrypt(values)}
    return StoredCredential.objects.update_or_create(name=name.strip(), defaults=defaults)[0]


def opened(stored: StoredCredential) -> Credential:
    values = decrypt(stored.encrypted)
    if "type" in values:
        kept = StoredConnection(**values)
        return Credential(stored.name, type=kept.type, fields=kept.fields, hidden=kept.secrets())
    return Credential(stored.name, **values | {"sites": tuple(values["sites"])})


def find_credential(name: str) -> Credential | None:
    stored = StoredCredential.objects.filter(name=storable(name)).first()
    return opened(stored) if stored else None


def credential_names() -> list[str]:
    return list(StoredCredential.objects.order_by("name").values_list("name", flat=True))


def password_names() -> list[str]:
    """Those of the credentials that are no connections."""

    def is_connection(stored: StoredCredential) -> bool:
        with suppress(BlockError):
            return "type" in decrypt(stored.encrypted)
        return False

    return [it.name for it in StoredCredential.objects.order_by("name") if not is_connection(it)]
