"""How a block ends when it does not simply finish."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal

FailureStatus = Literal["failed", "terminated", "timed_out"]


class BlockError(Exception):
    """A failure in words for the workflow's author: what went wrong, then what to try."""

    def __init__(
        self,
        message: str,
        *,
        hint: str = "",
        status: FailureStatus = "failed",
        output: Any = None,
        retryable: bool = True,
        deliberate: bool = False,
    ) -> None:
        super().__init__(f"{message} {hint}".strip())
        self.status: FailureStatus = status
        self.output = output
        self.deliberate = deliberate  # Someone meant the run to stop, so nothing went wrong.
        # A stop would only stop again.
        self.retryable = retryable and status != "terminated"


class OutcomeUnknownError(BlockError):
    """Something was sent and no answer came. `on_interrupt` decides what happens next."""


class StopError(BlockError):
    """The author's own words, which become the run's reason as they are."""

    def __init__(self, message: str, status: FailureStatus, *, deliberate: bool = False) -> None:
        super().__init__(message, status=status, retryable=False, deliberate=deliberate)


class InnerBlockError(BlockError):
    """A block inside this one failed."""

    def __init__(
        self,
        message: str,
        *,
        status: FailureStatus,
        retryable: bool,
        next_item: bool,
        deliberate: bool = False,
    ) -> None:
        super().__init__(message, status=status, retryable=retryable, deliberate=deliberate)
        self.next_item = next_item  # The failed block has `next_loop_on_failure`.


class Return(Exception):  # noqa: N818
    """Leaves the run, or the subflow, with a value."""

    def __init__(self, value: Any) -> None:
        self.value = value


def did_you_mean(word: object, options: Iterable[object], closeness: float = 0.6) -> str:
    """A sentence that names the option nearest to `word`, or nothing if none is near."""
    by_lower_case = {str(option).lower(): option for option in options}
    nearest = get_close_matches(str(word).lower()[:100], by_lower_case, n=1, cutoff=closeness)
    return f'Did you mean "{by_lower_case[nearest[0]]}"?' if nearest else ""


def not_in_workspace(kind: str, name: object, names: Iterable[str]) -> str:
    """That a credential or a variable is missing, and what to do."""
    advice = f"Add it on the {kind.capitalize()}s page, or use another."
    sentences = [f'This workspace has no {kind} named "{name}".', did_you_mean(name, names), advice]
    return " ".join(filter(None, sentences))
