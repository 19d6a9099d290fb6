"""A model's fields as a tree of shapes, which evaluation and the checks both walk."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator

from blocks.fields import Children, Lazy, Verbatim

Location = tuple[str | int, ...]
M = TypeVar("M")


@dataclass
class Shape:
    kind: Literal["text", "list", "mapping", "model", "other"]
    marks: tuple[Any, ...] = ()
    optional: bool = False
    item: "Shape | None" = None
    fields: dict[str, "Shape"] = field(default_factory=dict)
    converts: bool = False  # A model that can also be written as something else, such as text.
    model: type[BaseModel] | None = None

    def __post_init__(self) -> None:
        self.left_alone = any(isinstance(m, Verbatim | Lazy | Children) for m in self.marks)

    def mark(self, kind: type[M]) -> M | None:
        return next((mark for mark in self.marks if isinstance(mark, kind)), None)

    def part(self, key: str | int) -> "Shape":
        return self.item or self.fields.get(str(key), ANYTHING)


ANYTHING = Shape("other")


@cache
def shape_of(model: type[BaseModel]) -> Shape:
    return _shape(model, ())


def _shape(annotation: Any, marks: tuple[Any, ...], optional: bool = False) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(arguments[0], marks + arguments[1:], optional)
    if origin in (Union, UnionType):
        others = [argument for argument in arguments if argument is not NoneType]
        return _shape(others[0] if len(others) == 1 else Any, marks, NoneType in arguments)
    if origin in (list, dict):
        kind: Literal["list", "mapping"] = "list" if origin is list else "mapping"
        return Shape(kind, marks, optional, item=_shape(arguments[-1], ()))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {
            info.alias or name: _shape(info.annotation, tuple(info.metadata))
            for name, info in annotation.model_fields.items()
        }
        validators = annotation.__pydantic_decorators__.model_validators.values()
        converts = any(validator.info.mode == "before" for validator in validators)
        return Shape("model", marks, optional, fields=fields, converts=converts, model=annotation)
    # A field with a converter of its own wants the value as it is.
    is_text = annotation is str and not any(isinstance(m, BeforeValidator) for m in marks)
    return Shape("text" if is_text else "other", marks, optional)


def parts(data: Any) -> Iterator[tuple[str | int, Any]]:
    if isinstance(data, dict):
        yield from data.items()
    elif isinstance(data, list):
        yield from enumerate(data)
