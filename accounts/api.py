"""The API's routes for credentials and variables. Secrets go in, and never come out."""

from datetime import datetime

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.errors import HttpError

from accounts.access import KeyWith, caller_of
from accounts.audit import audit
from accounts.credentials import CredentialValues, opened, save_credential
from accounts.models import Role, StoredCredential, Variable
from accounts.variables import delete_variable, save_variable, variables

router = Router(tags=["Credentials"], auth=KeyWith(Role.BUILDER))


class NewCredential(Schema):
    name: str = Field(min_length=1, max_length=200)
    credential: CredentialValues


class CredentialOut(Schema):
    name: str
    credential_type: str
    username: str
    sites: list[str]
    has_totp: bool
    modified_at: datetime


@router.post("/credentials", response=CredentialOut)
def set_credential(request: HttpRequest, body: NewCredential) -> CredentialOut:
    """Store a credential, in place of any of that name."""
    try:
        stored = save_credential(body.name, body.credential)
    except ValueError as error:
        raise HttpError(422, str(error)) from None
    audit(caller_of(request), "Saved the credential", stored.name)
    return _described(stored)


@router.get("/credentials", response=list[CredentialOut])
def list_credentials(request: HttpRequest) -> list[CredentialOut]:
    return list(map(_described, StoredCredential.objects.order_by("name")))


@router.get("/credentials/{path:name}", response=CredentialOut)
def get_credential(request: HttpRequest, name: str) -> CredentialOut:
    return _described(get_object_or_404(StoredCredential, name=name))


@router.delete("/credentials/{path:name}", response={204: None})
def delete_credential(request: HttpRequest, name: str) -> None:
    get_object_or_404(StoredCredential, name=name).delete()
    audit(caller_of(request), "Deleted the credential", name)


class VariableValue(Schema):
    name: str
    value: str


@router.post("/variables", response=VariableValue, tags=["Variables"])
def set_variable(request: HttpRequest, body: VariableValue) -> VariableValue:
    """Store a variable, in place of any of that name."""
    try:
        save_variable(body.name, body.value, caller_of(request))
    except ValueError as error:
        raise HttpError(422, str(error)) from None
    return body


@router.get("/variables", response=list[VariableValue], tags=["Variables"])
def list_variables(request: HttpRequest) -> list[VariableValue]:
    return [VariableValue(name=name, value=value) for name, value in variables().items()]


@router.delete("/variables/{name}", response={204: None}, tags=["Variables"])
def remove_variable(request: HttpRequest, name: str) -> None:
    delete_variable(get_object_or_404(Variable, name=name), caller_of(request))


def _described(stored: StoredCredential) -> CredentialOut:
    credential = opened(stored)
    return CredentialOut(
        name=stored.name,
        credential_type="secret" if credential.secret_value else "password",
        username=credential.username,
        sites=list(credential.sites),
        has_totp=bool(credential.totp),
        modified_at=stored.modified_at,
    )
