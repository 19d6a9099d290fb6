"""Turns a field as written into its value."""

import decimal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from jinja2 import StrictUndefined, Undefined, UndefinedError
from pydantic import BaseModel, ValidationError

from blocks.errors import BlockError
from blocks.fields import SeesSecrets
from blocks.language.expressions.jinja import Template, compile_template
from blocks.language.expressions.limits import Evaluation, ExpressionError, current
from blocks.language.expressions.python import Expression, compile_expression
from blocks.language.problems import explain
from blocks.language.scope import Scope
from blocks.language.shapes import ANYTHING, Shape, shape_of
from blocks.language.values import to_json, to_text

Reveal = Callable[[Any], Any]
M = TypeVar("M", bound=BaseModel)


def is_dynamic(text: Any) -> bool:
    """Whether a field's text is an expression or a template, and not simply itself."""
    if not isinstance(text, str) or text.startswith("$$ "):
        return False
    return text.startswith("$ ") or "{{" in text or "{%" in text or "{#" in text


def compile_text(text: str) -> Expression | Template:
    """Compile text that `is_dynamic`. Raises `ExpressionError`."""
    return compile_expression(text[2:]) if text.startswith("$ ") else compile_template(text)


def run(code: Expression | Template, scope: Scope, reveal: Reveal | None = None) -> Any:
    """The value of compiled code, within the limits. Raises `ExpressionError`."""
    evaluation = Evaluation(scope, copies=code.mutates, reveal=reveal)
    token = current.set(evaluation)
    try:
        value = code.run(evaluation)
        if isinstance(value, StrictUndefined):
            value._fail_with_undefined_error()
        evaluation.weigh(value, timed=False)
        return None if isinstance(value, Undefined) else value
    except (ExpressionError, BlockError):
        raise
    except Exception as error:
        raise ExpressionError(_in_plain_words(error)) from error
    finally:
        current.reset(token)


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, ZeroDivisionError):
        return "It divides by zero."
    if isinstance(error, RecursionError):
        return "It is nested too deeply."
    if isinstance(error, OverflowError | MemoryError | decimal.DecimalException):
        return "A number is too large, or the calculation has no result."
    if isinstance(error, KeyError):
        return f"There is no field {error}."
    message = str(error.message if isinstance(error, UndefinedError) else error)[:500]
    if isinstance(error, TypeError) and "str" in message.replace("'", " ").split():
        message += ". Text is not a number until to_number() reads it"
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) else ".")


def evaluate(raw: Any, scope: Scope, shape: Shape = ANYTHING, reveal: Reveal | None = None) -> Any:
    """Evaluate lists and mappings leaf by leaf. The result is JSON, never evaluated again."""
    if isinstance(raw, str):
        if not is_dynamic(raw):
            return raw[1:] if raw.startswith("$$ ") else raw
        try:
            return _fitted(to_json(run(compile_text(raw), scope, reveal), as_shown=True), shape)
        except (ExpressionError, UndefinedError, TypeError, ValueError, RecursionError) as error:
            raise failure(raw, error) from error
    if isinstance(raw, list):
        return [_part(item, scope, shape.part(0), reveal) for item in raw]
    if isinstance(raw, dict):
        return {key: _part(item, scope, shape.part(key), reveal) for key, item in raw.items()}
    return raw


def evaluate_html(raw: Any, scope: Scope) -> str:
    """In a template, inserted data stays text unless it is marked `| safe`."""
    if not is_dynamic(raw) or raw.startswith("$ "):
        return to_text(evaluate(raw, scope))
    try:
        return to_text(run(compile_template(raw, is_html=True), scope))
    except (ExpressionError, UndefinedError, TypeError, ValueError) as error:
        raise failure(raw, error) from error


def failure(source: str, error: Exception) -> BlockError:
    shown = " ".join(source.split())
    shown = shown if len(shown) <= 120 else f"{shown[:117]}…"
    return BlockError(f"{_in_plain_words(error).strip()} (In: {shown})")


def _part(raw: Any, scope: Scope, shape: Shape, reveal: Reveal | None) -> Any:
    return raw if shape.left_alone else evaluate(raw, scope, shape, reveal)


def _fitted(value: Any, shape: Shape) -> Any:
    """Where a field takes only text, a value is printed."""
    if shape.kind == "text":
        return None if value is None and shape.optional else to_text(value)
    if shape.kind == "list" and isinstance(value, list):
        return [_fitted(item, shape.part(0)) for item in value]
    if shape.kind in ("mapping", "model") and isinstance(value, dict):
        return {key: _fitted(item, shape.part(key)) for key, item in value.items()}
    return value


def _field_in_words(model: type[BaseModel], location: tuple[str | int, ...]) -> str:
    """`"Steps", row 2, value: `, to begin a message with."""
    if not location:
        return ""
    info = model.model_fields.get(str(location[0]))
    inner = (f"row {part + 1}" if isinstance(part, int) else part for part in location[1:])
    return ", ".join([f'"{(info and info.title) or location[0]}"', *inner]) + ": "


def _blank_template(raw: Any, value: Any, location: tuple[str | int, ...]) -> str:
    """Names the template there, or right under there, that came out blank."""
    with suppress(LookupError, TypeError):
        for part in location:
            raw, value = raw[part], value[part]
        pairs = [(raw[key], value[key]) for key in raw] if isinstance(raw, dict) else [(raw, value)]
        for source, result in pairs:
            if is_dynamic(source) and result in ("", None):
                return f" {source[:120]} is blank."
    return ""


def evaluate_fields(
    model: type[M], data: dict[str, Any], scope: Scope, reveal: Reveal
) -> tuple[M, dict[str, Any]]:
    """A block ready to run, and the evaluated fields that it was made from."""
    fields = dict(data)
    evaluated = {}
    for name, raw in data.items():
        shape = shape_of(model).part(name)
        if not shape.left_alone:
            sees_secrets = reveal if SeesSecrets() in shape.marks else None
            fields[name] = evaluated[name] = evaluate(raw, scope, shape, sees_secrets)
    try:
        return model.model_validate(fields), evaluated
    except ValidationError as error:
        problems = (
            _field_in_words(model, detail["loc"])
            + explain(detail, model)
            + _blank_template(data, fields, detail["loc"])
            for detail in error.errors()[:5]
        )
        raise BlockError(" ".join(problems), retryable=False) from None
