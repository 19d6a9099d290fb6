"""The API's routes for credentials and variables. Secrets go in, and never come out."""

from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from pydantic import BaseModel, ConfigDict, Discriminator, Tag

from accounts.access import KeyWith, caller_of
from accounts.audit import audit
from accounts.connections import AdminsOnlyError, obstacle_to_using, save_given
from accounts.credentials import CredentialValues, opened
from accounts.models import Role, StoredCredential, Variable
from accounts.probes import try_connection
from accounts.variables import delete_variable, save_variable, variables
from accounts.workspaces import has_several
from blocks.connections import Connection, Uses

router = Router(tags=["Credentials"], auth=KeyWith(Role.BUILDER))


class ConnectionValues(BaseModel):
    """A connection: its `type`, and that type's fields."""

    model_config = ConfigDict(extra="allow")
    type: str


def _kind_of(given: object) -> str:
    is_connection = isinstance(given, dict) and given.get("type") is not None
    return "connection" if is_connection else "password"


class NewCredential(BaseModel):
    name: str = Field(min_length=1, max_length=200)
    credential: Annotated[
        Annotated[CredentialValues, Tag("password")]
        | Annotated[ConnectionValues, Tag("connection")],
        Discriminator(_kind_of),
    ]


class CredentialOut(Schema):
    name: str
    credential_type: str
    username: str
    sites: list[str]
    has_totp: bool
    modified_at: datetime
    type: str | None = Field(None, description="A connection's.")
    problem: str | None = Field(None, description="Why it must be connected, if it must.")


class TestResult(Schema):
    works: bool
    message: str


@router.post("/credentials", response=CredentialOut)
def set_credential(request: HttpRequest, body: NewCredential) -> CredentialOut:
    """Store a credential, in place of any of that name."""
    # A key belongs to one workspace, and the server's disk to them all.
    by_admin = caller_of(request).is_admin and not has_several()
    try:
        stored = save_given(body.name, body.credential.model_dump(), by_admin=by_admin)
    except AdminsOnlyError as error:
        raise HttpError(403, str(error)) from None
    except ValueError as error:
        raise HttpError(422, str(error)) from None
    audit(caller_of(request), "Saved the credential", stored.name)
    return _described(stored)


@router.get("/credentials", response=list[CredentialOut])
def list_credentials(request: HttpRequest) -> list[CredentialOut]:
    return list(map(_described, StoredCredential.objects.order_by("name")))


@router.post("/connections/{path:name}/test", response=TestResult)
def test_connection(request: HttpRequest, name: str) -> TestResult:
    """Use a connection's account, without changing anything."""
    works, message = try_connection(get_object_or_404(StoredCredential, name=name))
    return TestResult(works=works, message=message)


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
    plain = "secret" if credential.secret_value else "password"
    return CredentialOut(
        name=stored.name,
        credential_type="connection" if credential.type else plain,
        type=credential.type or None,
        problem=(credential.type and obstacle_to_using(stored.name, Uses(Connection))) or None,
        username=credential.username,
        sites=list(credential.sites),
        has_totp=bool(credential.totp),
        modified_at=stored.modified_at,
    )
