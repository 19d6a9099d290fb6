"""Finds the items of one page of an API, and the address of the next."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from blocks.errors import BlockError
from blocks.fields import Advanced, Model
from blocks.language.rules import MisspeltFieldError, field_of
from blocks.language.values import kind_of, to_text

if TYPE_CHECKING:
    from httpx2 import URL

    from blocks.services.http.client import Reply

# Where replies keep what they say of their pages, beside the top level.
ENVELOPES = ("links", "_links", "paging", "pagination", "meta", "response_metadata")
NEXT = re.compile(r"(@?odata\.)?next_?(link|url|page|page_?url|page_?token|cursor|records_?url)?")
MORE = re.compile(r"has_?more|has_?next(_?page)?|more")
TOKEN_PARAMETERS = {"nextPageToken": "pageToken", "next_page_token": "page_token"}


class Paging(Model):
    items: str | None = Field(
        None, title="Field with the items", description="Like data. Empty: the reply's only list."
    )
    next: str | None = Field(
        None,
        title="Field with the next page",
        description="An address or a cursor, like links.next. Empty: found by itself.",
    )
    parameter: str | None = Field(
        None,
        title="Query parameter for the page",
        description="It gets the cursor. With no cursor it counts up until a page is empty.",
    )
    counts: Annotated[Literal["pages", "items"], Advanced()] = Field(
        "pages", title="That parameter counts", description="Pages from 1, or items from 0."
    )
    max_pages: Annotated[int, Advanced()] = Field(100, ge=1, le=10_000, title="Most pages")

    def items_in(self, body: Any) -> list[Any]:
        found = field_of(body, self.items)
        if isinstance(found, dict) and not self.items:
            lists = [value for value in found.values() if isinstance(value, list)]
            found = lists[0] if len(lists) == 1 else found
        if found is not None and not isinstance(found, list):
            raise BlockError(
                f"Paging needs a list in each reply, but found {kind_of(found)}.",
                hint="Name the field with the items in paginate.items.",
                retryable=False,
            )
        return found or []

    def after(self, url: "URL", reply: "Reply", body: Any, is_first: bool) -> "URL | None":
        if self.next:
            return self._named_in(url, body, is_first)
        if not self.parameter:
            return reply.url.join(reply.next_link) if reply.next_link else _announced(url, body)
        if not (count := len(self.items_in(body))):
            return None
        start, step = (1, 1) if self.counts == "pages" else (0, count)
        current = url.params.get(self.parameter, str(start))
        if not current.isdecimal():
            raise BlockError(f'"{self.parameter}" is "{current}", which cannot be counted up.')
        return url.copy_set_param(self.parameter, int(current) + step)

    def _named_in(self, url: "URL", body: Any, is_first: bool) -> "URL | None":
        try:
            found = field_of(body, self.next)
        except MisspeltFieldError:
            if is_first:
                raise
            return None
        except BlockError:  # A last page often leaves the field out.
            return None
        if not found:
            return None
        if self.parameter:
            return url.copy_set_param(self.parameter, to_text(found))
        return url.join(to_text(found))


def _announced(url: "URL", body: Any) -> "URL | None":
    """The next page that the reply itself tells of. One that cannot be reached is a failure."""
    unknown = ""
    for path, name, value in _fields_about_pages(body):
        if NEXT.fullmatch(name.lower()) and value:
            address = value.get("href") or value.get("link") if isinstance(value, dict) else value
            if isinstance(address, str) and address.startswith(("http://", "https://", "/", "?")):
                return url.join(address)
            if name in TOKEN_PARAMETERS:
                return url.copy_set_param(TOKEN_PARAMETERS[name], to_text(value))
            unknown = path
        elif MORE.fullmatch(name.lower()) and value is True:
            unknown = unknown or path
    if unknown:
        raise BlockError(
            f'The reply\'s "{unknown}" tells of more pages, but not of their address.',
            hint="Fill in paginate.parameter, and paginate.next if the reply has a cursor.",
            retryable=False,
        )
    return None


def _fields_about_pages(body: Any) -> list[tuple[str, str, Any]]:
    """Each is a path, the last name in it, and the value there."""
    if not isinstance(body, dict):
        return []
    fields = [(name, name, value) for name, value in body.items()]
    for envelope in ENVELOPES:
        if isinstance(inner := body.get(envelope), dict):
            fields += [(f"{envelope}.{name}", name, value) for name, value in inner.items()]
    return fields


def _switched(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


Paginate = Annotated[Paging | None, BeforeValidator(_switched)]
