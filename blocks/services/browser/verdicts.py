"""What came of a click or a key."""

from dataclasses import dataclass
from typing import Literal

from blocks.services.browser.block_session import BlockSession


@dataclass
class Verdict:
    """`unknown`: it may have arrived. `failed`: it was sent, and did not end as it should."""

    outcome: Literal["nothing", "sent", "refused", "outage", "unknown", "failed"]
    reason: str = ""
    warning: str = ""
    status: int = 0
    stored: bool = False
    # What is wrong if no further step follows: a question left open, or a save that sent nothing.
    open_question: str = ""
    is_unsent: bool = False
    may_be_sent_later: bool = False


def objected(browser: BlockSession, said: str, otherwise: Literal["sent", "nothing"]) -> Verdict:
    """A workflow that goes on after a refusal may be there to read it."""
    words = f'The page says: "{said}"'
    return (
        Verdict("failed", words)
        if browser.on_refusal == "fail"
        else Verdict(otherwise, warning=words)
    )
