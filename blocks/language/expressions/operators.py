"""Operators and formatting that check the size of a result before they make it."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from blocks.language.expressions.limits import CONTAINERS, MAX_TEXT, check_bits, check_text, current

Operator = Callable[[Any, Any], Any]
PERCENT_FIELD = re.compile(r"%(?:\([^)]{0,200}\))?([-#0 +]{0,9}[\d.*]*)")


def arithmetic(operation: Operator) -> Operator:
    """Lets an exact amount meet a float, as in `to_number(total) * 1.19`."""

    def apply(left: Any, right: Any) -> Any:
        if isinstance(left, Decimal) and isinstance(right, float):
            right = Decimal(str(right))
        elif isinstance(left, float) and isinstance(right, Decimal):
            left = Decimal(str(left))
        return operation(left, right)

    return apply


def comparison(operation: Operator) -> Operator:
    exact = arithmetic(operation)

    def apply(left: Any, right: Any) -> Any:
        if isinstance(left, CONTAINERS):
            current.get().weigh(left)
            current.get().weigh(right)
        return exact(left, right)

    return apply


def _multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, str) and isinstance(times, int):
            check_text(len(repeated) * times)
        elif isinstance(repeated, list | tuple) and isinstance(times, int):
            current.get().allocate(8 * len(repeated) * max(times, 0))
    return left * right


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int):
        check_bits((base.bit_length() - 1) * exponent if base else 0)
    return base**exponent


def _shift_left(number: Any, places: Any) -> Any:
    check_bits(places)
    return number << places


def percent(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        check_text(len(left))
        fields = PERCENT_FIELD.findall(left)
        weight = current.get().weigh(right)
        check_text(weight * (len(fields) if isinstance(right, dict) else 1))
        if any("*" in field for field in fields):
            raise ValueError("A width of * is not available; write the width as a number.")
        check_text(sum(map(_widths, fields)))
    return left % right


def format_value(value: Any, spec: str) -> str:
    check_text(_widths(spec) + current.get().weigh(value))
    return format(value, spec)


def _widths(spec: str) -> int:
    return sum(int(n) if len(n) < 12 else MAX_TEXT + 1 for n in re.findall(r"\d+", spec))


BINARY: dict[str, Operator] = {
    "+": arithmetic(operator.add),
    "-": arithmetic(operator.sub),
    "*": arithmetic(_multiply),
    "/": arithmetic(operator.truediv),
    "//": arithmetic(operator.floordiv),
    "%": arithmetic(percent),
    "**": arithmetic(_power),
    "<<": _shift_left,
    ">>": operator.rshift,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
}
COMPARISONS: dict[str, Operator] = {
    "eq": comparison(operator.eq),
    "ne": comparison(operator.ne),
    "lt": comparison(operator.lt),
    "lteq": comparison(operator.le),
    "gt": comparison(operator.gt),
    "gteq": comparison(operator.ge),
    "in": comparison(lambda item, holder: item in holder),
    "notin": comparison(lambda item, holder: item not in holder),
}
