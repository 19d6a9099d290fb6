"""Marks for a block's fields, written as `Annotated[type, Mark()]`.

They tell the engine how to evaluate a field, the checks how to read it and the editor how to
show it. A field with no mark is evaluated leaf by leaf before the block runs.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, SkipValidation

BlockData = dict[str, Any]
"""A block as it stands in the file, before its fields are evaluated."""


class Model(BaseModel):
    """A block, or a part of one."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


@dataclass(frozen=True)
class Verbatim:
    """Never evaluated."""


@dataclass(frozen=True)
class Lazy:
    """The block evaluates it when it needs to, with these extra names in sight."""

    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class IsCondition(Lazy):
    """Evaluated by the block, in the grammar of conditions."""


@dataclass(frozen=True)
class PerItem(Lazy):
    """Evaluated for each item of the block's list, and must be able to differ between them."""


@dataclass(frozen=True)
class AfterItem(Lazy):
    """Evaluated at the end of each item, with the blocks inside in sight."""


@dataclass(frozen=True)
class Children:
    """A list of blocks: run once, per item, pass after pass, or beside its sibling lists."""

    runs: Literal["once", "per_item", "repeatedly", "in_parallel"] = "once"


@dataclass(frozen=True)
class SeesSecrets:
    """Evaluated with real secret values in place of their placeholders."""


@dataclass(frozen=True)
class Address:
    """A web address. The editor encodes data that is picked into it."""


@dataclass(frozen=True)
class PathOf:
    """A path. The editor keeps data that is picked into it within one level."""

    what: Literal["folder", "file"]


@dataclass(frozen=True)
class RefersTo:
    """Names something else in the file, which must exist."""

    what: Literal["later_block", "subflow", "names"]


@dataclass(frozen=True)
class Correctable:
    """A person can correct it, and the block's result holds it under the field's name."""


@dataclass(frozen=True)
class Advanced:
    """Folded away in the editor."""


@dataclass(frozen=True)
class Control:
    """The editor's control, where the field's type does not say enough."""

    name: Literal[
        "multiline",
        "code",
        "credential",
        "files",
        "list",
        "seconds",
        "json",
        "target",
        "column",
        "workflow",
    ]


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.replace(";", ",").split(",") if part.strip()]
    return [] if value is None else value


def _one_or_more(value: Any) -> Any:
    if value is None or value == "":
        return []
    return [value] if isinstance(value, str) else value


def _credential_name(value: Any) -> Any:
    return value.get("name") if isinstance(value, dict) else value


Blocks = Annotated[list[BlockData], SkipValidation]
Multiline = Annotated[str, Control("multiline")]
Condition = Annotated[str | bool | None, IsCondition(("value", "v"))]
Jump = Annotated[str | None, Verbatim(), RefersTo("later_block")]
TextList = Annotated[list[str], BeforeValidator(_as_list)]
"""A list of texts, or one text with commas between them."""
Names = Annotated[list[str], BeforeValidator(_one_or_more)]
"""One column's name, which may hold commas, or a list of them."""
CredentialName = Annotated[str | None, BeforeValidator(_credential_name), Control("credential")]
"""A stored credential's name, or a credential parameter."""
Files = Annotated[Any, Control("files")]
"""A file object, anything that holds some, or a URL."""
Note = Annotated[str | None, Verbatim(), Control("multiline"), Advanced()]
ToDo = Annotated[list[str], BeforeValidator(_one_or_more), Verbatim(), Advanced()]
"""What a person has yet to do. The editor lists it, and runs take no notice."""
